# English instant commands, in hassil's template syntax. docs/commands.md explains each section.
# A sentence counts only if every word of it fits, so leave out anything that could be a
# negation, a condition, a time or another room.
language: en

lists:
  color:
    red: red|read
    orange: orange|amber
    yellow: yellow|gold[en]
    green: green
    cyan: cyan|turquoise|teal|aqua
    blue: blue|blew
    purple: purple|violet
    pink: pink
    white: "[cool|cold|plain|pure|normal] white|daylight"
    warm white: (warm|soft) white|warm (colo[u]r|tone|glow)
  effect:
    rainbow: rainbow[s]|multi colo[u]r[ed]|colo[u]r (cycle|loop)
    breathe: breathe|breathing|pulse|pulsing
    blink: blink[ing]|flashing
    solid: solid|steady
  power:
    true: "[back] on"
    false: "[back] off"
  named_level:
    100: "[the|its|your] (max[imum]|full|highest|brightest|loudest|a hundred [<percent>]|hundred [<percent>])"
    80: high
    75: three quarters
    50: half [way]|medium
    25: "[a|one] quarter"
    20: low
    5: "[the|its|your] (min[imum]|lowest|dimmest|quietest)"
  size:
    10: "[just] (a [little|tiny|wee] bit|a little|a tad|a touch|(a|one) (notch|step|level)|slightly|somewhat|some)"
    20: (two|2|a couple [of]) (notches|steps|levels)
    30: (three|3) (notches|steps|levels)
    40: a lot|much|way|lots
  way: {1: up|higher, -1: down|lower}
  push:
    1: increase|raise|rise|boost|amplify|enhance|up|(turn|bring|put|crank|pump|bump) up
    -1: decrease|lower|reduce|lessen|drop|soften|(turn|bring|put|tone|lower) down
  shine: {1: "brighten [up]", -1: "dim [down]|darken"}
  brighter:
    1: brighter|lighter|more bright|less (dim|dark)
    -1: dimmer|darker|less bright|more dim
  louder:
    1: louder|more loud[ly]
    -1: quieter|softer|less loud[ly]|more (quiet|soft)[ly]
  all: {true: "all [of] [the|my|your]|every"}
  adjustable:
    light: <light> [<brightness>|power|output|level[s]]|[the] (<brightness>|level) (of|on|for) <light>
    volume: <volume>
    screen: <screen> [<brightness>]|[the] <brightness> (of|on|for) <screen>
  extreme: {100: "maximi(z|s)e|max [out]", 5: minimi(z|s)e}

rules:
  the: the|my|your|this|these|that|those|our|a|some
  here: "[in] here|in (this|the) room|of (this|the) room"
  lamp: "[room|led|rgb] (light[s]|lighting|lamp[s]|lite[s])|led[s]|(led|light) strip"
  light: "[<the>|{all:everywhere}] <lamp> [<here>]"
  brightness: brightness [level]|intensity
  its_brightness: "[the|its|their|your] <brightness> [<here>]"
  speaker: "[<the>] (speaker[s]|device|player|music [player]|song|audio|sound[s]|media)"
  volume: >-
    [<the>] [speaker[s]|device|[music] player|music|audio|sound|media|master|voice|current|system] volume [level[s]|setting[s]] [(of|on|for) <speaker>]
    |[<the>] (sound|audio|speaker[s]|music|song|voice) [level]|[the] sound of <speaker>
  sound: "[<the>|all] (volume|sound[s]|audio) [(of|on|from) <speaker>]"
  screen: "[<the>] (screen[s]|display[s]|backlight)"
  set: set|turn|change|make|put|switch|adjust|bring|move
  turn: turn|switch|put|flip|flick|power
  it: it|them|that|this
  to: to|too|into
  percent: "%|percent"
  exact: "{number:level} <percent>|{named_level:level}"
  # "At ten" is a time, so only "to" may take a number with no unit.
  level: "([<to>|at|on] <exact>|<to> ({plain_number:level}|level {notch:level})) [brightness|power|level|setting|volume|blast]"
  # "Down 20%" is a change, and "down to 20%" a level.
  to_level: "([<to>] {named_level:level}|<to> ({number:level} <percent>|{plain_number:level}|level {notch:level})) [brightness|power|level|volume]"
  by: "[by] ({size:amount} [more]|{number:amount} <percent>|{plain_number:amount})|more|again|further"
  hue: "({color} [colo[u]r[ed]]|[the] colo[u]r {color}|{color} (shade|hue|tone))"
  look: "(<hue>|{effect} [mode|effect|colo[u]rs]|{effect} {color}|{color} {effect})"
  lit: "[<the>] ({color:_}|{effect:_}) <lamp>"
  want: (i want|i need|id like|i would like|give (me|us)|show (me|us)|lets have|(can|could|may) (i|we) (have|get))
  tell: (tell|give|show) [me|us]|say|display|(i want|i need|id like) to know|do you (know|have)|let me know|check

commands:
  # Words around a command
  - slots: {filler: true}
    sentences:
      - hey|hi|hello|ok[ay]|alright|all right|oh|well|yes|yeah|um|uh|er|hmm
      - say so|sayso|alexa|jarvis|computer|assistant|siri|google|olly|xiao zhi
      - please|kindly|thanks|thank you [very much]|for (me|us)|[right] now|right away|immediately
      - as well|too|again|instead
      - i (cant|cannot|can not|can barely|can hardly) (hear|see) [you|it|that|anything|a thing]
      - (its|it is) hard to (hear|see) [you] [[down] <here>]
  - slots: {filler: true, unfinished: true}
    sentences: ["and [then]|then|also|so|just|go ahead and|lets|[its|it is] time to|try to|do me a favo[u]r [and]"]
  - slots: {filler: true, asks: true, unfinished: true}
    sentences:
      - (can|could|would|will) you [possibly|maybe]|(can|could|shall) (we|i)
      - (i want|i need|id like|i would like) [you] to
  - slots: {filler: true, asks: true}
    sentences: ["if you (can|could|would|dont mind)"]

  # The light
  - slots: {target: light}
    sentences:
      - <turn> {power} <light>
      - (<turn>|set|get) <light> [to] {power} [<here>]
      - <want> <light> {power}
      - "[would you|do you] mind (turning|switching) ({power} <light>|<light> {power})"
      - (<set>|light [up]|colo[u]r|paint|give) (<light>|the room) [from {color:_}] [[over] <to>|in] [a] <look> [<level>] [<here>]
      - <set> [<the>] <lamp> colo[u]r[s] [from {color:_}] [<to>] <hue>
      - <set> [the] (colo[u]r[s]|shade|hue) (of|on) <light> [from {color:_}] [<to>] <hue>
      - (<set> [on|to]|<want>|use|show|start|activate|open) [<the>] <look> <lamp> [on] [<level>] [<here>]
      - (<turn> on|switch to|start|show [me]|activate|play|do) [the|a] {effect} [mode|effect] [<level>]
      - <want> <light> [to be] (<look>|[turned|switched] {power})
      - (can|could) <light> be (changed|set|turned|made) [to] <hue>
      - "{shine:direction} (<light>|(the|this) room) [<by>|<to_level>]"
      - make (<light>|(the|this) room) [{size:amount}] {brighter:direction} [<by>] [<here>]
      - <turn> on <light> (<to>|in) <hue> [<level>]
      - <want> <light> [to be] [{size:amount}] {brighter:direction}
      - <turn> on <hue> [<level>]
  - slots: {target: light, terse: true}
    sentences:
      - <light> [all] {power} [<here>]
      - <light> [colo[u]r] [<to>|should be] <look> [<level>]
      - <light> (should|must) be [turned|switched] {power}
      - "{brighter:direction} <lamp>"
      - <look> <lamp> [on] [<level>]
      - "{effect} (mode|effect) [on] [<level>]"
      - <light> [{size:amount}] {brighter:direction}
  - slots: {target: light, effect: rainbow, terse: true}
    sentences: ["rainbow [<level>]"]
  - slots: {target: light, effect: blink}
    sentences: ["(blink|flash) (<light> [{color}]|{color})", "make <light> flash"]
  - slots: {target: light, effect: solid}
    sentences: ["(stop|end) [the] ({effect:_} [effect|mode]|effect[s])", "stop <light> [from] {effect:_}"]
  - slots: {target: light, power: true}
    sentences:
      - (activate|enable|open|start) <light>
      - let there be light
      - <want> [some|a] light [<here>]
  - slots: {target: light, power: false}
    sentences:
      - (deactivate|disable|kill|cut|close|extinguish|shut [off|down]|(turn|put) out|power down) <light>
      - (shut|cut) <light> (off|down)
      - "[turn|put] <light> out"
      - <turn> off (<lit>|[the] rainbow)
      - "[<turn>] <lit> off"
  - slots: {target: light, power: true, direction: 1, or_on: true}
    sentences: ["light [it] up [(the|this) room]", "illuminate (the|this) room", "[<want>] more light[s|ing] [<here>]"]
  - slots: {target: light, direction: 1}
    sentences: ["make (<light>|(the|this) room) bright", "brighten [things] up [<here>]", more brightness]
  - slots: {target: light, color: warm white}
    sentences:
      - "[<set>] <light> [<to>] [{size:_}] warm[er]"
      - "[<set> [on|to]|<want>] [<the>] warm[er] <lamp>"
  - slots: {guess: light, direction: -1}
    sentences: ["make <it> dim", "not so bright"]
  - slots: {target: light, direction: -1}
    sentences:
      - "[<want>] (less (light[s|ing]|brightness)|(soft[er]|low) light[s|ing]) [<here>]"
      - soften <light>|make <light> (dim|softer)|<want> <light> [to be] dimmed
      - "[would you|do you] mind dimming <light>"

  # Levels of the light, the volume and the screen
  - slots: {}
    sentences:
      - <set> {adjustable:target} [back] <level> [<here>]
      - (<set>|{push:_}) {adjustable:target} [back] [{way:_}] <to_level> [<here>]
      - "{push:direction} {adjustable:target} [<by>] [<here>]"
      - (<set>|crank|pump|bump|tone) {adjustable:target} [back] [{size:amount}] {way:direction} [<by>]
      - <want> {adjustable:target} [to be] [turned] [{size:amount}] {way:direction}
      - "{adjustable:target} (should|needs to) be [turned] [{size:amount}] {way:direction}"
      - "{extreme:level} {adjustable:target}"
  - slots: {terse: true}
    sentences:
      - "{adjustable:target} [{way:_} to] <exact>"
      - "{adjustable:target} [{way:_}] (<to> (<exact>|{plain_number:level})|at <exact>) [brightness]"
      - "{adjustable:target} [{size:amount}] {way:direction} [<by>]"
  - slots: {level: 100}
    sentences:
      - "[<set>|crank] {adjustable:target} (all the way up|up all the way)"
      - turn up {adjustable:target} all the way
  - slots: {level: 5}
    sentences:
      - "[<set>] {adjustable:target} (all the way down|down all the way)"
      - (turn down|dim) {adjustable:target} all the way

  # Sound
  - slots: {target: volume}
    sentences:
      - "[<set>] [the] volume {plain_number:level}"
      - "[<set> [it] to|play [it] at] <exact> volume"
      - "[<set>] [the] volume level {notch:level}"
      - turn yourself {way:direction} [<by>]
      - "[speak|talk|be|play [it]|[make] <volume>|make (it|yourself)|<want> it] [{size:amount}|even] {louder:direction} [<by>] [to me]"
  - slots: {target: volume, direction: 1}
    sentences: ["speak up [<by>]", "[<want>|add] (more|higher) (volume|sound)"]
  - slots: {target: volume, direction: -1}
    sentences: ["[<want>] less (volume|sound)", "quiet[en] [down] <volume>", "not so loud", "keep (it|your voice|the volume) down", "(speak|talk) (softly|quietly|lower)"]
  - slots: {target: volume, power: false}
    sentences:
      - mute [<sound>|<volume>|<speaker>|yourself|it|everything|mode]
      - silence (<sound>|<speaker>)
      - ((<turn>|shut) off|kill|cut) <sound>
      - "[<turn>|shut] <sound> off"
      - (<set>|go|keep) [<volume>|<speaker>|yourself|it] (to|on|into|in) (mute|silent) [mode]
      - (<turn> on|activate|enable|set) (mute|silent) [mode]
      - (go|be) mute|(press|hit|push) [the] mute [button]|(mute|silent) mode
      - mute on|(volume|speaker[s]|audio|sound) mute
  - slots: {target: volume, power: true}
    sentences:
      - unmute [<sound>|<speaker>|yourself|it]
      - (<turn> [back] on|restore) <sound>
      - "[<turn>] <sound> [back] on"
      - bring (back <sound>|<sound> back)|take (it|yourself) off mute
      - (<turn> off|cancel|disable) [the] (mute|silent) [mode]|[<turn>] mute off

  # The screen
  - slots: {target: screen}
    sentences:
      - "{shine:direction} <screen> [<by>|<to_level>]"
      - "[make] <screen> [{size:amount}] {brighter:direction}"
      - "[<set>] <screen> brightness {plain_number:level}"
  - slots: {target: text}
    sentences:
      - (show|display|write|put|print) [the (text|word[s]|message)] {text} on [the|your] (screen|display)
      - (show|display) the (text|word[s]) {text}
      - make the (screen|display) say {text}

  # With no name: what was last adjusted, or else the guess
  - slots: {guess: light}
    sentences:
      - <set> <its_brightness> (<level>|{plain_number:level}) [<here>]
      - (<set>|{push:_}) <its_brightness> [{way:_}] <to_level> [<here>]
      - "{push:direction} <its_brightness> [<by>]"
      - <set> <its_brightness> {way:direction} [<by>]
      - "{extreme:level} <its_brightness>"
      - "[make <it>|<want> it|go] [{size:amount}|even] {brighter:direction} [<by>] [<here>]"
      - "{shine:direction} [<it> [up|down]] [<by>|<to_level>]"
      - <set> (<it>|[the|its] colo[u]r) [from {color:_}] [<to>] <look> [<level>]
      - (change|switch|turn|go|set) [<to>] <hue> [<level>]
  - slots: {guess: light, level: 100}
    sentences: ["[<set>] <its_brightness> all the way up"]
  - slots: {guess: light, terse: true}
    sentences:
      - "[with] <its_brightness> [of] (<level>|{plain_number:level})"
      - <its_brightness> {way:direction} [<by>]
      - "[<set> [<it>] to|at|with] <exact> brightness"
      - colo[u]r [<to>] {color}
      - <hue> [at|<to>] {number:level} <percent> [brightness]
  - slots: {guess: volume}
    sentences: ["(turn|crank|pump) <it> [{size:amount}] {way:direction} [<by>]", "turn <it> {way:_} <to_level>"]
  - slots: {guess: volume, level: 100}
    sentences: ["(turn|crank) <it> (all the way up|up all the way)"]

  # Follow-ups, which mean nothing by themselves
  - slots: {}
    sentences:
      - (<turn>|shut) <it> {power}
      - <set> <it> <level>
      - (make <it>|bring <it>) [{size:amount}] {way:direction}
      - "{push:direction} <it> [<by>]"
      - (how about|what about) (<hue>|{number:level} <percent>)
  - slots: {terse: true}
    sentences:
      - "[back to] <hue>"
      - "[at|<to>] {number:level} <percent>"
      - "[{size:amount}|even] {way:direction} [{size:amount}]"
  - slots: {repeat: 1}
    sentences: ["[{size:amount}|even] (more|further)", "keep going"]
  - slots: {repeat: -1}
    sentences: ["[{size:amount}] less"]
  - slots: {repeat: -1, amount: 10}
    sentences: ["[thats] too (much|far)"]

  # Complaints, which count only when no command comes with them
  - slots: {target: light, direction: -1, remark: true, terse: true}
    sentences: ["[its|(it|this|that) is|thats|<light> (is|are)] [way|a bit|a little|much] too bright [<here>]"]
  - slots: {target: light, direction: 1, or_on: true, power: true, remark: true, terse: true}
    sentences:
      - "[its|it is|<light> (is|are)] [way|a bit|a little|much] too (dark|dim) [<here>]"
      - (its|it is) [so|very|really|a bit|a little] dark <here>
  - slots: {target: volume, direction: -1, remark: true, terse: true}
    sentences:
      - "[its|youre|you are|(it|this|that) is|thats|<volume> is] [way|a bit|a little|much] too loud"
      - <volume> is too high
  - slots: {target: volume, direction: 1, remark: true, terse: true}
    sentences: ["(youre|you are|<volume> is) [way|a bit|a little] too (quiet|low|soft)"]
  - slots: {target: screen, direction: -1, remark: true, terse: true}
    sentences: ["<screen> is [way|a bit|a little|much] too bright"]
  - slots: {target: screen, direction: 1, remark: true, terse: true}
    sentences: ["<screen> is [way|a bit|a little|much] too (dark|dim)"]

  # The clock
  - slots: {target: time}
    sentences:
      - what time is it [<here>]|what time (it is|do you have)
      - (whats|what is) the [current|local|exact] time
      - <tell> ([the] [current] time [it is]|what time it is|what the time is)
      - "[the] current time|time please"
  - slots: {target: date}
    sentences:
      - (whats|what is|<tell>) ([the] [current] date|todays date|the day) [today]
      - (what|which) (day|date) [of the (week|month)] is (it [today]|today)
      - (whats|what is) today|todays date|[the] current date
      - <tell> (what (day|date) it is|what the date is) [today]

  # Ending
  - slots: {target: stop}
    sentences:
      - stop [it|that|talking|speaking]|cancel [that]|never mind|forget (it|that)
      - "[be|keep|stay|remain] (quiet|silent)|silence|quiet down|shut up|hush|shush|shh[h]|[thats] enough"
      - (no [more]|dont|do not) (talk[ing]|speak[ing])
  - slots: {target: goodbye}
    sentences: ["[good] bye [bye]|good night|see you [later]|talk to you later|thats all|that is all|go to sleep"]

closing: "<percent> [brightness]"

# Text for the screen that has one of these is a request to look something up.
not_literal:
  - the|my|me|us|a|an|some|something|it|that|this|your|our|what|whats|how|who|where|when|if|unless
  - time|date|clock|weather|forecast|temperature|news|calendar|schedule|battery|volume|status
  - today[s]|tomorrow[s]|tonight|later|minute[s]|hour[s]|picture[s]|photo[s]|image[s]|nothing|anything

endings:
  unfinished:
    - a|an|the|my|your|our|their|every|another|whose|its|im|ive|id|youre|theres|whats|wheres|whos|hows
    - to|of|for|with|at|from|about|into|onto|by|in|than|between|without|towards|until|till|during|as
    - and|or|but|because|if|unless|whether|although|and then|and also|plus|minus|divided by|very
    - um|umm|uh|uhh|er|erm|hmm
    - (what|where|who|when|why|how|which) (is|are|was|were|do|does|did|can|should|would|will)
    - (how|where|when|what) (do|does|can|should|would) (i|you|we)|how (many|much|long|far)|(is|are) there
    - (i|we) (want|need|would like|wanna|was wondering|wonder)|id like|(can|could|may) i [have|get]|ill have
    - (can|could|would|will) you [please]|[can you|please] (tell|give|show|remind|get|make) me|lets
    - (whats|what is) the (weather in|capital|difference|best|meaning|name)|name is
    - how far is it from|remind me (too|two|2)|(timer|alarm) (four|4)
    - any|theyre|the (latest|nearest|closest|next|current)|(play|get|want|need|add|find) some
  unfinished_alone:
    - "[please|can you|could you] (set|turn|switch|make|change|put|play|show|tell|give|add|open|find|search)"
    - "[please|can you|could you] (increase|decrease|lower|raise|remind|send|check|delete|remove)"
    - (can|could|should|do) i
    - what|where|who|when|which|how|is|are|do|does|can|could|would|i|so|well|please|hey
    - "[hey|ok] (sayso|say so|alexa|jarvis|computer)"
  finished:
    - (you|he|she|they|we) [been] up to|(talking|speaking|listening|going|belong|married|related|refer|referring) to
    - (dont|didnt|not) (want|have|need|mean) to|(id|would) love to|supposed to
    - (made|capable|afraid|scared|thinking|proud|consist|heard|kind|sort|think) of|made (from|with)
    - (you|it|he|she|they|that|come|comes|came) from|(it|that|this|what|used|good|famous|known|stand|stands|looking|waiting) for
    - (talking|thinking|it|that|this|all|book|movie|film|story|worried) about|(good|looking|laughing) at
    - (help|help me|play|go|goes) with|(written|sung|directed|made) by|known as
    - (come|log|sign|check|plug it|live|interested|we|it|i|you|im) in
    - (vitamin|plan|letter|an|type|grade) a|thank you|(no|yes) thanks|(do|did) you|i see|i do|i can
    - (thats|is) (what|all) i (want|need)|what (i|we) (want|need)|(you|that) (can|could)
    - (whats|what is) the latest|(have|got|need|want|there|are) any
    - power (on|off|up|down)|set for|(who|what) is there
    - good (morning|afternoon|evening)|(thats|that is|it is) (it|right|good|great|fine)|its (ok|okay|fine|me)

# For a transcript that is no command. Plain templates; COLOR and NUMBER stand for each value.
hearing:
  # So brief that the transcript may be nothing like them.
  shortest: []
  likely:
    - "[please|can you] (turn|switch) (on|off) [the] light[s]"
    - "[please|can you] (turn|switch) [the] light[s] (on|off)"
    - (turn|switch) (on|off) the (lamp|light[s] please)|light[s] (on|off) [please]|lights out
    - turn (the lights (on|off)|(on|off) the lights) in here|turn it (on|off|up|down)
    - (dim|brighten) [the] (light[s]|screen)|[make it|make the light[s]|a bit|a little] (brighter|dimmer)
    - turn (the light[s] (up|down)|(up|down) the light[s])|light[s] (up|down)|(increase|decrease) [the] brightness
    - "[turn on [the]] (COLOR|rainbow) light[s]|rainbow [mode]|COLOR"
    - (make|turn) (it|the light[s]) COLOR|(set|change|turn) [the] (light[s]|color) to COLOR
    - (turn|set) COLOR light to NUMBER%
    - "[set [the]] (brightness|volume) to NUMBER%|(brightness|volume) NUMBER%|set [the] volume to NUMBER"
    - (set|dim) the light[s] to NUMBER%|(set|turn) [the] rainbow light to NUMBER%
    - "[turn [the]] volume (up|down)|turn (up|down) the volume|(increase|decrease|raise|lower) [the] volume"
    - "[a bit|a little|speak] (louder|quieter)|(mute|unmute) [the (sound|volume|speaker)]|a bit (more|less)"
    - what time is it|what's the (time|date)|what day is it|stop [talking]|be quiet|never mind
  colors: [red, orange, yellow, green, cyan, blue, purple, pink, white, warm white]
  # Everyday words that a command must sound more like than they do.
  decoys:
    - hello|hi|hey|yes|yeah|no|okay|thanks|thank you|sorry|sure|all right|right|nice|great|good|wow
    - next|pause|play|start|go on|help|wait|again|alexa|jarvis|computer|sayso|good morning
    - turn (on|off) the (fan|TV|music|radio|heat|alarm|oven)|turn (left|right)|what's the (temp|weather)
  opposites: {out: "on", "off": "on", up: down, brighter: dimmer, brighten: dim, louder: quieter, mute: unmute,
    increase: decrease, raise: lower, more: less}
  # Openings that a negation may have been taken for.
  polite: [please, can you]
  # What the winner may really have been.
  twists: ["don't {}"]
  # A transcript with one of these is believed: a negation, a question, a time or another room.
  never:
    - no|not|dont|never|didnt|doesnt|isnt|wont|cant|without|keep|leave|stop (the|my)
    - is|are|was|were|did|does|has|why|how|who|where|which|when|whether|if|unless|what (does|do|a)
    - later|tomorrow|tonight|today|morning|evening|noon|midnight|soon|after|before|until|while|every
    - second[s]|minute[s]|hour[s]|oclock|am|pm|in a|timer[s]|alarm[s]
    - (bed|bath|living|dining|my|other|guest|play) room|bedroom|bathroom|kitchen|hall[way]|garage|office
    - night light|porch|garden|yard|basement|attic|closet|upstairs|downstairs|outside|outdoor|bed|desk|floor|house

replies:
  light_on: Light on.
  light_off: Light off.
  light_is_off: The light is off.
  light_look: "{look} light."
  light_look_level: "{look} light at {level} percent."
  light_level: Brightness {level} percent.
  light_up: Brighter.
  light_down: Dimmer.
  volume_on: Sound on.
  volume_level: Volume {level} percent.
  volume_up: Louder.
  volume_down: Quieter.
  screen_level: Screen at {level} percent.
  screen_up: Screen brighter.
  screen_down: Screen dimmer.
  text: It's on the screen.
  tools: Done.
  time: It's {hour}:{minute:02} {part_of_day}.
  time_on_the_hour: It's {hour} {part_of_day}.
  date: It's {weekday}, {month} {day}.
  stop: ""
  goodbye: Goodbye.

names:
  between_sentences: " "
  breathe: breathing
  blink: blinking
  solid: steady
  night: AM
  morning: AM
  noon: PM
  afternoon: PM
  evening: PM
  weekdays: Monday Tuesday Wednesday Thursday Friday Saturday Sunday
  months: January February March April May June July August September October November December
