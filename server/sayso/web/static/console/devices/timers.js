// Timers, alarms and reminders, shown on the owner's clock.

import { api } from "/public/api.js";
import { field, form, h } from "/public/dom.js";
import { language, locale, t } from "/public/language.js";
import { card, live, rows, twoLines, when } from "../widgets.js";

const KINDS = { timer: t("Timer"), alarm: t("Alarm"), reminder: t("Reminder") };

function weekday(number) {
  const monday = 1; // 1 January 2024 was one
  return new Date(2024, 0, monday + number).toLocaleDateString(locale, { weekday: "short" });
}

export async function timersTab({ url, server, signal }) {
  const draw = (timers, refresh) => rows(timers.map(({ id, kind, due_at: dueAt, paused_s: pausedS, label, weekdays }) =>
    h("li.row", {},
      twoLines(h("span.due", {}, pausedS ? t("Paused") : when(dueAt, server.timezone)), [KINDS[kind], label, weekdays.map(weekday).join(" ")].filter(Boolean).join(" · ")),
      h("button.quiet", { onclick: () => api("DELETE", `${url}/timers/${id}`).finally(refresh) }, t("Cancel")),
    )), t("Nothing is set."));
  const list = await live(() => api("GET", `${url}/timers`), draw, { signal, everyMs: 2000 });

  const adding = (read) => async (values, _, element) => {
    await api("POST", `${url}/timers`, { label: values.label, language, ...read(values) });
    element.reset();
    await list.refresh();
  };
  const label = () => field(t("Label"), h("input", { name: "label", maxlength: 200 }));
  const days = [0, 1, 2, 3, 4, 5, 6];
  return h("div.columns", {},
    card(t("Coming up"), list),
    h("div.stack", {},
      card(t("Timer"), form("form.stack", adding(({ minutes }) => ({ seconds: Math.round(minutes * 60) })),
        h("div.pair", {}, field(t("Minutes"), h("input", { name: "minutes", type: "number", min: 0.1, step: "any", required: true })), label()),
        h("div", {}, h("button", {}, t("Start"))),
      )),
      card(t("Alarm"), form("form.stack", adding((values) => ({ at: values.at, weekdays: days.filter((day) => day in values) })),
        field(t("When"), h("input", { name: "at", type: "datetime-local", required: true }), server.timezone),
        label(),
        h("div.row.wrap", { role: "group", "aria-label": t("Repeat") }, days.map((day) => h("label.day", {}, h("input", { type: "checkbox", name: day }), weekday(day)))),
        h("div", {}, h("button", {}, t("Set"))),
      )),
    ),
  );
}
