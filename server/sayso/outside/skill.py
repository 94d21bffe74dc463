"""Outside servers in a conversation."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from sayso.deciding.chat import Exchange
from sayso.deciding.chat.history import Round, Step
from sayso.deciding.skill import Caller, Claim, Skill
from sayso.language import Language
from sayso.outside import approval
from sayso.outside.abilities import Ability, words
from sayso.outside.choice import Chooser, are_few
from sayso.outside.errands import Errands, Listing
from sayso.outside.host import McpHost
from sayso.ports import Json
from sayso.timeline import Timeline
from sayso.tools.toolbox import Call, Found, Postponed, Tool, Toolbox, ToolError, arguments_schema

RECENT_TOOLS = 2  # stay on offer, since "and tomorrow?" resembles no tool
MAX_NAMED_SERVERS = 12

DECLINED = {"en": "OK, I won't.", "zh": "好的，不执行。"}
EXPIRED = {
    "en": "That was too long ago, so I haven't done it. Please ask again.",
    "zh": "时间太久了，我没有执行，请再说一次。",
}
CANCELLED = {"en": "I've told {} to stop.", "zh": "已通知 {} 停止。"}

_CANCEL_IT = re.compile(r"(?:please)?cancel(?:it|that)?(?:please)?|取消(?:它|吧)?")
_CANCEL_TASK = re.compile(
    r"(?:please)?(?:cancel|stop)(?:the|that)task(?:please)?|(?:取消|停止)(?:这个|那个)?任务吧?"
)


@dataclass(frozen=True)
class _Question:
    ability: Ability
    arguments: Json
    words: str
    asked_at: float = 0


class OutsideSkill(Skill):
    def __init__(self, host: McpHost, chooser: Chooser, errands: Errands, caller: Caller) -> None:
        self._host = host
        self._chooser = chooser
        self._errands = errands
        self._mac = caller.mac
        self._asking: _Question | None = None  # in this turn
        self._asked: _Question | None = None  # in the last turn, and heard to its end
        self._recent: list[str] = []
        self._was_about_a_task = self._is_about_a_task = False

    def overrules(self, request: str) -> bool:
        """Or "cancel" would only end the speech, and "yes" might be heard as a command."""
        is_answer = self._asked and (approval.is_yes(request) or approval.is_no(request))
        return bool(is_answer or self._to_cancel(request))

    async def claim(self, request: str, language: Language) -> Claim | None:
        if self._asked and approval.is_yes(request):
            return partial(self._approve, self._asked, language)
        if self._asked and approval.is_no(request):
            return partial(_say, DECLINED[language])
        if errand := self._to_cancel(request):
            return partial(self._cancel_aloud, errand, language)
        return None

    async def tools(self, request: str, language: Language) -> Sequence[Tool]:
        abilities = self._host.abilities
        tools = self._task_tools() if self._errands.of(self._mac) else []
        if are_few(abilities.values()):
            return [*tools, *(self._tool(each, language) for each in abilities.values())]
        recent = [abilities[name] for name in self._recent if name in abilities]
        chosen = await self._chooser.choose(request, abilities.values())
        return [*tools, self._search_tool(language), *self._passing([*chosen, *recent], language)]

    async def conclude(self, turn: Timeline) -> None:
        if turn.route == "nothing" and not turn.interrupted:
            return  # a noise is no answer
        asking, self._asking, self._asked = self._asking, None, None
        self._was_about_a_task, self._is_about_a_task = self._is_about_a_task, False
        heard = "" if turn.interrupted or turn.failure else approval.letters("".join(turn.reply))
        if asking and heard.endswith(approval.letters(asking.words)):
            self._asked = replace(asking, asked_at=time.monotonic())

    def _to_cancel(self, request: str) -> Listing | None:
        if not (running := self._errands.running(self._mac)):
            return None
        said = approval.letters(request)
        is_meant = self._was_about_a_task and _CANCEL_IT.fullmatch(said)
        is_named = len(running) == 1 and _CANCEL_TASK.fullmatch(said)
        return running[-1] if is_meant or is_named else None

    def _tool(self, ability: Ability, language: Language) -> Tool:
        return Tool(
            ability.full_name,
            ability.description,
            ability.schema,
            partial(self._run, ability.full_name, language),
            guard=partial(self._guard, ability.full_name, language),
            only_reads=ability.only_reads,
        )

    def _passing(self, abilities: list[Ability], language: Language) -> list[Tool]:
        return [replace(self._tool(each, language), is_passing=True) for each in abilities]

    async def _guard(self, name: str, language: Language, arguments: Json) -> None:
        ability, rule = await self._host.permitted(name)
        self._recent = [*(other for other in self._recent if other != name), name][-RECENT_TOOLS:]
        if rule == "allow":
            return
        if self._asking:
            raise ToolError("Not run: another call is waiting for the user's approval.")
        asked = approval.question(ability, arguments, language)
        self._asking = _Question(ability, arguments, asked)
        raise Postponed("Not run: the user was asked for approval.", asked, is_question=True)

    async def _run(self, name: str, language: Language, arguments: Json) -> str:
        if (ability := self._host.abilities.get(name)) is None:
            raise ToolError(f"There is no tool named {name} at the moment.")
        try:
            return await self._errands.call(self._mac, ability, arguments, language)
        except Postponed:
            self._is_about_a_task = True
            raise

    async def _approve(
        self, asked: _Question, language: Language, exchange: Exchange
    ) -> str | None:
        self._asked = None
        if time.monotonic() - asked.asked_at > approval.ANSWER_WITHIN_S:
            return EXPIRED[language]

        async def is_unchanged(_: Json) -> None:
            if (await self._host.permitted(asked.ability.full_name))[0] != asked.ability:
                raise ToolError("Not run: the tool has changed since the user was asked.")

        tool = replace(self._tool(asked.ability, language), guard=is_unchanged)
        step = Step(Call(tool.name, asked.arguments), is_marked_reading=tool.only_reads)
        exchange.rounds.append(Round([step]))
        await step.run(Toolbox([tool]))
        return step.postponed.words if step.postponed else None

    async def _cancel_aloud(self, errand: Listing, language: Language, _: Exchange) -> str:
        await self._errands.cancel(self._mac, errand)
        return CANCELLED[language].format(errand.name)

    def _search_tool(self, language: Language) -> Tool:
        async def search(arguments: Json) -> Found:
            found = await self._chooser.choose(arguments["need"], self._host.abilities.values())
            names = ", ".join(each.full_name for each in found)
            text = f"You can now call: {names}." if found else "No tool fits those words."
            return Found(text, self._passing(found, language))

        servers = sorted({words(each.server) for each in self._host.abilities.values()})
        about = "If no tool here fits, find more. Describe the need in English. Among them: "
        about += ", ".join(servers[:MAX_NAMED_SERVERS])
        return Tool("find_tools", about, arguments_schema(need="string"), search)

    def _task_tools(self) -> list[Tool]:
        async def report(_: Json) -> str:
            self._is_about_a_task = True
            tasks = reversed(self._errands.of(self._mac))
            return "\n".join([await self._errands.report(self._mac, task) for task in tasks])

        async def cancel(arguments: Json) -> str:
            for errand in self._errands.running(self._mac):
                if errand.number == arguments["number"]:
                    await self._errands.cancel(self._mac, errand)
                    return "The server was told to stop. What it has done so far stays done."
            raise ToolError("No such task is running.")

        about = "The progress or result of background tasks."
        stop = "Cancel a background task."
        return [
            Tool("list_tasks", about, arguments_schema(), report, is_passing=True),
            Tool("cancel_task", stop, arguments_schema(number="integer"), cancel, is_passing=True),
        ]


async def _say(text: str, _: Exchange) -> str:
    return text
