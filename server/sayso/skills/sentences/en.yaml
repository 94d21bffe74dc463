# English requests that skills take without the model, in hassil's template syntax. Polite words
# around a request come from the instant commands' file. {number}, {hour} and {minute} are built in.
# {text} takes any words but those under not_in: a short name, unless `free` names another kind.

lists:
  one: {1: "a|an"}
  half: {30: half}
  tenths: {30: "5"}
  quarters: {15: "[a|one] quarter [of]", 30: "[a] half [of]", 45: "three quarters [of]"}
  past: {5: five|5, 10: ten|10, 15: "[a] quarter", 20: twenty|20, 25: twenty five|25, 30: half}
  twelve: {12: twelve|12}
  part:
    am: am
    pm: pm|in the afternoon
    morning: in the morning
    night: in the evening|at night
  day_part: {morning: morning, pm: afternoon, night: evening|night}
  midday: {noon: noon|midday, night: midnight}
  tonight: {night: tonight}
  day: {0: today, 1: tomorrow, 2: "[the] day after tomorrow"}
  weekday: {0: monday, 1: tuesday, 2: wednesday, 3: thursday, 4: friday, 5: saturday, 6: sunday}
  repeat:
    "0123456": every day|each day|daily
    "01234": "[on] weekdays|every (weekday|workday)"
    "56": "[on|at] weekends|every weekend"
  every: {"0123456": every|each}
  each: {weekly: every|each}
  this: {today: this}
  kind: {timer: "timer|countdown", alarm: "[wake up] alarm [clock]", reminder: reminder}
  kinds: {timer: timers, alarm: alarms, reminder: reminders}
  language: {en: english, zh: chinese|mandarin}
  preset:
    default: (normal|default|usual|regular) (mode|persona|assistant)
    child: (child[s]|childrens|kid[s]) (mode|persona|companion)
    reading: "[english] reading (partner|practice|mode)|english (practice|tutor)"

rules:
  please: "[please|thanks|thank you|for me]"
  hours: hour[s]|hr[s]
  minutes: minute[s]|min[s]
  seconds: second[s]|sec[s]
  h: ({number:hours}|{one:hours})
  m: ({number:minutes}|{one:minutes})
  s: "{number:seconds} <seconds>"
  length: >-
    <h> <hours> [[and] <m> <minutes>] [[and] <s>] | <m> <minutes> [[and] <s>] | <s>
    | <h> and a {half:minutes} <hours> | <h> <hours> and a {half:minutes}
    | <m> and a {half:seconds} <minutes> | <m> <minutes> and a {half:seconds}
    | {number:hours} point {tenths:minutes} <hours> | {number:minutes} point {tenths:seconds} <minutes>
    | {quarters:minutes} [an] hour | {half:seconds} [a] minute
  later: "(in|after) <length> [from now|time]|<length> from now"
  clock: >-
    ({hour} [[colon] {minute}] [oclock] | {past:minute} past {hour} | {past:minutes_to} to {hour}) [{part}]
    | [{twelve:hour}] {midday:part}
  date: >-
    ({day}|[on|this] {weekday}|{each} {weekday}|{repeat}) [{day_part:part}]
    | {tonight:part} | ({this}|{every:repeat}) {day_part:part}
  when: "[<date>] at <clock>|at <clock> <date>"
  alarm_time: "[for|at] <clock> [[for] <date>]|[for] <date> [at|for] <clock>"
  set: "(set [up]|start|create|make|add|put [on]|schedule|turn on) [me]|i (need|want)|id like|give me"
  a: "[a|an|the|my|another] [new]"
  timer: timer|time or|countdown
  alarm: "[wake up] alarm [clock]"
  called: (called|named|labelled|labeled|for [the|my]) {text} <please>
  day: "{day}|{weekday}"
  state: "[currently] [set|on|running|active|listed|(i have|ive) set|going off] [[for] <day>]"
  the: "[the|my|that|this]"
  one: >-
    <the> [<length>|<clock>|{text}] {kind}
    | <the> {kind} ([set] for <length>|[set] (for|at) <clock>|[set] for <day>|<called>)
  all: "[all [of]] [the|my] [current|active] [set] {kinds:kind}|every {kind}"
  cancel: cancel|delete|remove|clear|get rid of|stop|silence|dismiss|(turn|switch|shut) off
  any: <one>|<all>
  pause: pause|hold|freeze|suspend
  resume: resume|unpause|continue
  by: >-
    [another] ({number:by_hours}|{one:by_hours}) [more|extra] <hours> [[and] {number:by_minutes} <minutes>]
    | [another] ({number:by_minutes}|{one:by_minutes}) [more|extra] <minutes> [[and] {number:by_seconds} <seconds>]
    | [another] {number:by_seconds} [more|extra] <seconds> | {half:by_minutes} [an] hour
  switch: "(switch|change|go) [back] to|start|begin|use|be|become|turn on|enter"

requests:
  # Timers, alarms and reminders
  - slots: {intent: set, kind: timer}
    sentences:
      - "[<set>] <a> <timer> [for|of|to|at] <length> [<called>]"
      - "[<set>] <a> <length> <timer> [<called>]"
      - <set> <a> <length> {text} <timer>
      - <set> <a> {text} <timer> (for|of|to) <length>
      - count down [from|for] <length>|time <length>
      - (remind|tell|alert|call|ping) me <later>
  - slots: {intent: set, kind: alarm}
    sentences:
      - "[<set>] <a> <alarm> [set] (<alarm_time>|[for] <later>)"
      - <set> <a> <alarm> for <length>
      - <set> <a> <clock> <alarm> [[for] <date>]
  - slots: {intent: set, kind: alarm, waking: true}
    sentences:
      - (wake me [up]|get me up) (<when>|<later>)
      - (<when>|<later>) wake me [up]
  - slots: {intent: set, kind: reminder, free: task}
    sentences:
      - (remind me|<set> <a> reminder [for]) (<when>|<later>) (to|about|that|of) {text} <please>
      - (remind me|<set> <a> reminder) (to|about|of) {text} (<when>|<later>)
      - (<when>|<later>) remind me (to|about|that|of) {text} <please>
      - remind me <when>|<set> <a> reminder [for] (<when>|<later>)
  - slots: {intent: cancel}
    sentences:
      - <cancel> <one>
      - (turn|switch|shut) <one> off
  - slots: {intent: cancel, all: true}
    sentences:
      - <cancel> <all>
  - slots: {intent: change, kind: timer, paused: true}
    sentences: ["<pause> <one>|put <one> on (hold|pause)"]
  - slots: {intent: change, kind: timer, paused: true, all: true}
    sentences: [<pause> <all>]
  - slots: {intent: change, kind: timer, paused: false}
    sentences: ["<resume> <one>"]
  - slots: {intent: change, kind: timer, paused: false, all: true}
    sentences: [<resume> <all>]
  - slots: {intent: change, kind: timer, sign: 1}
    sentences: ["add <by> (to|on) <one>|(increase|extend|lengthen) <one> by <by>"]
  - slots: {intent: change, kind: timer, sign: -1}
    sentences: ["(remove|take|subtract) <by> (from|off [of]) <one>|(decrease|reduce|shorten) <one> by <by>"]
  - slots: {intent: snooze}
    sentences: ["[hit] snooze [it|that|<the> {kind}] [[for] [another] <length>]"]
  - slots: {intent: snooze, if_any: true}
    sentences:
      - "[give me] ({number:minutes} more|another {number:minutes}) <minutes>"
      - (remind me|wake me [up]|ring) again <later>
  - slots: {intent: list}
    sentences:
      - how (long|much time|much longer) [is|do i have] [there] [left|remaining|remains] (on|for|in|until) <any>
      - "[whats the|what is the] (status of|time (left|remaining) on) <any>"
      - <any> status
      - (list|check|show|tell|read|give|confirm|[i want to] see) [me] [about] <any> [<state>|settings]
      - "[tell me] (what|which) ({kinds:kind}|{kind}) (are [there]|is|do i have|i have|have i [got]|did i) <state>"
      - what are <all>
      - (do i have|are there|is there|have i got|did i set) (any|a|an) ({kinds:kind}|{kind}) <state>
      - any {kinds:kind} <state>|(is|check if) (my|the) {kind} [is] set [for <day>]
      - (when|what time[s]) (is|are|does|will) <any> [set [for]|go off|ring|end|finish]
  - slots: {intent: list, kind: timer, if_any: true}
    sentences:
      - how (long|much time) [is|do i have] [there] (left|remaining|to go)|how much longer|time (left|remaining)

  # Personas
  - slots: {intent: persona}
    sentences:
      - "[<switch>] [the|my|your|a|an] {preset}"
      - (switch|change|set) [[the|your] language] to {language}
      - (change your name to|call yourself|from now on your name is|your new name is) {text} <please>
  - slots: {intent: persona, never_asked: true}
    sentences:
      - "[from now on] (speak|talk) [only] [in] {language} [only] [from now on]"
  - slots: {intent: persona, language: any}
    sentences:
      - (speak|use|understand|switch to) (both|all|any) language[s]
  - slots: {intent: persona, preset: reading}
    sentences:
      - "[help me|lets] practi(c|s)e [my] (english [reading]|reading [english])"
  - slots: {intent: persona, preset: default}
    sentences:
      - be yourself [again]|[go] back to normal
  - slots: {intent: persona, voice: next}
    sentences:
      - (change|switch) (your|the) voice|(use|try|switch to) (another|a different|the next) voice
  - slots: {intent: persona, voice: usual}
    sentences:
      - (use|(switch|go) back to) (your|the) (usual|normal|default|old|original) voice
  - slots: {intent: part, free: part}
    sentences:
      - from now on (be|you are|youre|act (as|like)|talk like) {text} <please>

  # The reading partner
  - slots: {intent: next_sentence}
    sentences:
      - (next|skip|another|new) [one|sentence|this [one]|it]|give me (a|another) sentence
      - "[im|i am] ready|start|begin|go on|continue"
  - slots: {intent: same_sentence}
    sentences:
      - (say|read) (it|that) again|repeat [it|that|the sentence]|once more|one more time|again|pardon
  - slots: {intent: own_sentence, free: part}
    sentences:
      - practi(c|s)e (saying|the sentence) {text}
  - slots: {intent: end_lesson}
    sentences:
      - (stop|end|quit|exit|finish|leave) [the] (practi(c|s)(e|ing)|reading [practice|mode]|lesson)|im done

  # Memory
  - slots: {intent: remember, free: fact, never_asked: true}
    sentences:
      - (remember|dont forget) that {text} <please>
  - slots: {intent: forget_last}
    sentences:
      - forget that|(forget|erase|delete) (what i [just] (said|told you))|forget i said that|dont remember that
  - slots: {intent: forget, free: fact}
    sentences:
      - forget ((what|everything) (i (said|told you)|you know) about|that|my) {text} <please>
  - slots: {intent: forget_all}
    sentences:
      - forget everything [[you know] about me|i (said|told you)]
      - (erase|wipe|clear|delete) (your memory|[all] [my|our|the] (conversations|memories))
  - slots: {intent: confirm, never_asked: true}
    sentences: ["yes [do it|im sure]|im sure|do it"]
  # Kept as facts without being asked; the model still answers.
  - slots: {intent: about_me, free: fact, never_asked: true}
    sentences:
      - (my name is|my names|i live in|i work (at|as|for|in)|(im|i am) allergic to|i was born (in|on)) {text}
      - my (favo[u]rite|birthday is) {text}
      - my (dog|cat|wife|husband|partner|son|daughter|mother|mom|mum|father|dad|sister|brother)(s name is| is (called|named)) {text}

not_in:
  name:
    - not|no|dont|never|and|or|if|when|what|which|how|is|are|at|in|on|for|to|from|of|every|each|all
    - a|an|the|my|your|this|that|next|last|first|other|later|today|tomorrow|tonight|morning|evening
    - one|two|three|four|five|six|seven|eight|nine|ten|hundred|thousand|half|quarter|am|pm
    - second[s]|minute[s]|hour[s]|day[s]|week[s]|daily|cancel|stop|delete|pause|resume|set|add
    - monday|tuesday|wednesday|thursday|friday|saturday|sunday|fire|smoke|car|security|burglar|house
  task:
    - today|tomorrow|tonight|every|each|daily|weekly|monthly|next|if|unless|when|after|before|until
    - (mon|tues|wednes|thurs|fri|satur|sun|week)day[s]|weekend[s]|week[s]|month[s]|year[s]|day[s]
    - morning|afternoon|evening|night|noon|am|pm|oclock|minute[s]|hour[s]|st|nd|rd|th
    - january|february|march|april|may|june|july|august|september|october|november|december
    - remind|timer|alarm|and (turn|set|switch)|christmas|birthday on|first|third
  fact:
    - what|who|where|which|why|how|remind|time (we|when|i|you)|day (we|when)|(song|movie|story) (we|you)
  part: [remind]

replies:
  gap: " "
  timer: timer
  alarm: alarm
  reminder: reminder
  hour: 1 hour
  hours: "{count} hours"
  minute: 1 minute
  minutes: "{count} minutes"
  second: 1 second
  seconds: "{count} seconds"
  clock: "{hour}:{minute:02} {part}"
  on_the_hour: "{hour} {part}"
  today: "{clock} today"
  tomorrow: "{clock} tomorrow"
  this_week: "{clock} on {weekday}"
  on_date: "{clock} on {month} {day}"
  every_0123456: "{clock} every day"
  every_01234: "{clock} on weekdays"
  every_56: "{clock} at weekends"
  every: "{clock} every {days}"
  list_separator: ", "
  named_timer: "{label} timer"
  named_alarm: "{label} alarm"
  named_reminder: "reminder, {label},"
  set_length: "{name} set for {length}."
  set_time: "{name} set for {when}."
  out_of_reach: This device disconnects when idle, so you may hear it only when you next wake it.
  too_many: You have {count} set already. Cancel one first.
  left: Your {name} has {length} left.
  paused: Your {name} is paused, with {length} left.
  too_short: It has less than that to go.
  nothing_rang: Nothing has just rung.
  pending: Your {name} is set for {when}.
  more: And there are {count} more.
  timer_of: "timer for {length}"
  none: You have no {kind}s.
  no_such: There is no such {kind}.
  which: Which one?
  cancelled: I cancelled your {name}.
  cancelled_at: I cancelled your {name} for {when}.
  cancelled_all: I cancelled all {count}.
  dismissed: OK.
  ring_timer: Your {name} is done.
  ring_alarm: It's {clock}. This is your {name}.
  ring_reminder: "Reminder: {label}."
  ring_bare_reminder: This is your reminder.
  late: Sorry, this is late. Your {name} was due at {when}.

  name_default: Sayso
  name_child: Pip
  name_reading: Robin
  hello_default: OK, I'm {name}.
  hello_child: Hi, I'm {name}! Shall we have a story or a riddle?
  hello_reading: I'm {name}, and we'll read English together. To leave, say "stop reading".
  language_set: OK, I'll speak only English. To undo that, say "use both languages".
  language_any: OK, I'm back to my usual languages.
  voice_set: This is my voice now.
  no_other_voice: I have no other voice.
  part_set: OK. To undo that, say "be yourself".

  read_this: "Say after me: {sentence}"
  read_again: "Try again: {sentence}"
  read_well: Every word was right!
  read_on: Let's try another.
  heard_instead: I heard "{heard}" instead of "{wanted}".
  not_heard: I didn't hear "{wanted}".
  heard_extra: I heard an extra "{heard}".

  memory_off: My memory is off for this device, so I won't keep that. The console can turn it on.
  remembered: I'll remember that.
  forgot_fact: I've forgotten that.
  forgot_turn: I've forgotten our last exchange.
  nothing_known: I have nothing stored about that.
  forget_all_question: That deletes every conversation and fact on this device. Are you sure?
  forgot_all: I've forgotten everything.
