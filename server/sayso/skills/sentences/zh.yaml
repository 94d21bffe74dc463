# Mandarin requests, laid out like en.yaml. Write simplified characters.

lists:
  half: {30: 半}
  tenths: {30: "5"}
  quarters: {15: 一刻, 45: 三刻}
  part:
    am: 凌晨
    morning: 早上|早晨|上午|清晨
    noon: 中午
    pm: 下午|傍晚
    night: 晚上|夜里|半夜
  short_part: {morning: 早, night: 晚}
  short_day: {0: 今, 1: 明}
  day: {0: 今天, 1: 明天, 2: 后天}
  weekday: {0: 一, 1: 二, 2: 三, 3: 四, 4: 五, 5: 六, 6: 日|天}
  repeat:
    "0123456": 每天|天天|每日
    "01234": "[每[个]]工作日|[每]周一到周五"
    "56": 每[个]周末
  each: {weekly: "每[个]"}
  kind: {timer: "(计|记|定)时器|倒计时|计时|定时", alarm: "[起床]闹(钟|铃)", reminder: "提醒[事项]"}
  language: {en: 英(语|文), zh: 中文|汉语|普通话}
  preset:
    default: (默认|普通|正常)(模式|角色|助手)
    child: (儿童|小朋友|孩子)(模式|伙伴|陪伴)
    reading: "[英语](陪读|跟读)[模式|伙伴|练习]|英语(老师|练习|陪练)"

rules:
  please: "[吧|啊|哦|谢谢]"
  hours: 小时|钟头
  s: "{number:seconds}秒[钟]"
  length: >-
    {number:hours}[个]<hours>[[零]{number:minutes}分[钟]][<s>] | {number:minutes}分[钟][[零]<s>] | <s>
    | {number:hours}个{half:minutes}<hours> | {half:minutes}[个]<hours> | {quarters:minutes}钟
    | {number:minutes}分{half:seconds}[钟] | {half:seconds}分钟
    | {number:hours}point{tenths:minutes}[个]<hours> | {number:minutes}point{tenths:seconds}分钟
  later: "[在]<length>[以|之]后|[再]过<length>[后]"
  clock: >-
    [{part}]{hour}(点[钟|整|{half:minute}|{quarters:minute}|{minute}[分]|{number:minute}分]|colon{minute})
  date: "{day}|[{each}|这[个]](周|星期|礼拜){weekday}|{repeat}|{short_day:day}{short_part:part}"
  when: "[在][<date>[的]]<clock>[的时候]"
  set: (设[置|定]|定|订|上|加|添加|增加|创建|新建|建|开[始|启]|启动|来|调)[一下][[一]个]
  timer: (计|记|定)时器|倒计时|计时|定时
  alarm: "[新][起床]闹(钟|铃)"
  call: (叫|喊|提醒|通知|告诉)[一下]我[一下|一声]
  wake: (叫|喊)(醒我|我起[床|来])
  cancel: 取消[掉]|删除|删掉|删了|移除|清除|停止|停掉|停下|关闭|关掉|关上|关了|关
  one: "[我[设|定]的|这个|那个][(<length>|<clock>|{day}|{text})[的]]{kind}"
  all: "[我的](所有|全部)[的]{kind}"
  any: <one>|<all>
  pause: 暂停[一下]
  resume: 继续|恢复
  by: >-
    {number:by_hours}[个]<hours>[{number:by_minutes}分[钟]] | {number:by_minutes}分[钟][{number:by_seconds}秒[钟]]
    | {number:by_seconds}秒[钟] | {half:by_minutes}[个]<hours> | {half:by_seconds}分钟
  switch: (切换|换|改|变|回|恢复)(到|成|为)|进入|打开|开启|开始

requests:
  # Timers, alarms and reminders
  - slots: {intent: set, kind: timer}
    sentences:
      - "[<set>]<length>[的]<timer>|[<set>]<timer>[设[置|定]][为|成]<length>"
      - <set><length>的{text}<timer>|<set>{text}<timer><length>|{text}<timer>设[置|定][为|成]<length>
      - <later><call>|(定|计)[个]时<length>
  - slots: {intent: set, kind: alarm}
    sentences:
      - <set>(<when>|<later>|<length>)[的]<alarm>|(<when>|<later>)的<alarm>
      - "[把]<alarm>(定|订|设[置|定])(在|到|为|成)<when>|<set><alarm>(<when>|<later>)|<when><set><alarm>"
      - <when><call>
  - slots: {intent: set, kind: alarm, waking: true}
    sentences:
      - (<when>|<later>)[请]<wake>
  - slots: {intent: set, kind: reminder, free: task}
    sentences:
      - "[记得](<when>|<later>)[记得|请](提醒|叫)我[一下]{text}<please>"
      - 提醒我(<when>|<later>){text}<please>
  - slots: {intent: cancel}
    sentences:
      - <cancel><one>|[把]<one>[给[我]]<cancel>
      - 把<one><cancel>了
  - slots: {intent: cancel, all: true}
    sentences:
      - <cancel><all>|[把]<all>[都]<cancel>|[把]{kind}(都|全[部|都])<cancel>
  - slots: {intent: change, kind: timer, paused: true}
    sentences: ["<pause><one>|[把]<one>[先]<pause>"]
  - slots: {intent: change, kind: timer, paused: true, all: true}
    sentences: ["<pause><all>|[把]<all>[都]<pause>"]
  - slots: {intent: change, kind: timer, paused: false}
    sentences: ["<resume><one>|[把|让]<one><resume>"]
  - slots: {intent: change, kind: timer, paused: false, all: true}
    sentences: ["<resume><all>|[把|让]<all>[都]<resume>"]
  - slots: {intent: change, kind: timer, sign: 1}
    sentences: ["[把|给]<one>[再](加[上]|增加|延长)<by>"]
  - slots: {intent: change, kind: timer, sign: -1}
    sentences: ["[把|给]<one>[再](减[去|掉|少]|缩短)<by>"]
  - slots: {intent: snooze}
    sentences: ["贪睡[<length>]"]
  - slots: {intent: snooze, if_any: true}
    sentences:
      - "[让我]再睡(<length>|[一]会[儿])|(推迟|延后)<length>"
      - (<later>再|(稍后|(等|过|待)[一]会[儿])[再])(<call>|响|提醒)
  - slots: {intent: list}
    sentences:
      - <any>(还(剩[下]|有|要)|剩[余|下])(多久|多(长|少)[时间]|几分钟)[响|结束]
      - <any>([的]状态|怎么样了|(几点|什么时候)(响|结束)|(是|定的|设的)几点)
      - (查[看|询]|看[看]|列出|告诉我|确认)[一下][[我|当前](定|设[置])[过|好]的]<any>[设置]
      - "[告诉我][我][现在][都](有|(设|定)[置]了)(什么|啥|哪些|几个){kind}"
      - "[我]有没有[设[置]|定][{day}的]{kind}|[我]有[设[置]|定][{day}的]{kind}吗|<one>(定|设)[好]了(吗|没[有])"
  - slots: {intent: list, kind: timer, if_any: true}
    sentences:
      - 还(剩[下]|有)(多久|多(长|少)时间|几分钟)

  # Personas
  - slots: {intent: persona}
    sentences:
      - "[<switch>]{preset}"
      - "[[把]语言](切换|换|改)(到|成|为){language}"
  - slots: {intent: persona, never_asked: true}
    sentences:
      - "[以后][都|只](说|讲){language}"
      - (你以后[就]叫|以后[你][就]叫你|以后你[就]叫|改名叫|[把]你的名字改(成|为|叫)){text}<please>
  - slots: {intent: persona, language: any}
    sentences:
      - (中英文|两种语言)都(说|用)|切换到双语[模式]
  - slots: {intent: persona, preset: reading}
    sentences:
      - "[陪我](练[习]|读)英(语|文)[朗读|口语]"
  - slots: {intent: persona, preset: default}
    sentences:
      - 做回你自己|恢复正常|退出儿童模式
  - slots: {intent: persona, voice: next}
    sentences:
      - 换[一](个|种)(声音|音色)
  - slots: {intent: persona, voice: usual}
    sentences:
      - (换回|恢复|用)(原来|默认|以前)[的](声音|音色)
  - slots: {intent: part, free: part, never_asked: true}
    sentences:
      - (从现在(开始|起)|以后)你([就]是|扮演){text}<please>

  # The reading partner
  - slots: {intent: next_sentence}
    sentences: ["下一(句|个)|换一句|跳过|开始|继续"]
  - slots: {intent: same_sentence}
    sentences: ["再(说|读|念|来)一(遍|次)|重复[一遍]"]
  - slots: {intent: end_lesson}
    sentences: ["(退出|结束|停止)[英语](陪读|跟读|练习)[模式]|不练了"]

  # Memory
  - slots: {intent: remember, free: fact, never_asked: true}
    sentences:
      - 记住{text}<please>
  - slots: {intent: forget_last}
    sentences:
      - (忘掉|忘记|忘了)(它|这个|这件事)|(忘掉|忘记|忘了|删掉)[我]刚才[说][的][话|事]|把[我]刚才[说]的[话|事](忘掉|忘了|删掉)
  - slots: {intent: forget, free: fact}
    sentences:
      - 忘掉[关于]{text}[的事[情]]<please>
  - slots: {intent: forget_all}
    sentences:
      - 忘(掉|记)[关于我的](一切|所有[的][事[情]])|(清除|清空|删除)([你的|所有[的]]记忆|[所有[的]](对话|聊天)记录)
  - slots: {intent: confirm, never_asked: true}
    sentences: ["是[的]|对|确定|确认"]
  - slots: {intent: about_me, free: fact, never_asked: true}
    sentences:
      - (我叫|我的名字(是|叫)|我住在|我最喜欢|我[的]生日是){text}
      - 我[的|家[的]](狗|猫|老婆|妻子|老公|丈夫|儿子|女儿|妈妈|爸爸)[的名字]叫{text}
      - 我对{text}过敏

not_in:
  name:
    - 不|别|没|吗|呢|么|哪|几|谁|啥|和|都|把|了|是|我|你|的|所有|全部|每|如果|怎|这|那|个|下次
    - 一|二|两|三|四|五|六|七|八|九|十|百|半|点|分|秒|小时|今|明天|后天|周|星期|早上|早晨|晚上|午
    - 取消|停|删|关|设|定|开始|恢复|继续
  task:
    - 今天|明天|后天|明早|今晚|每|下周|下个|星期|礼拜|周(一|二|三|四|五|六|日|末)|月|号
    - 如果|要是|的话|之前|以前|之后|以后|提前|分钟|小时|早上|上午|下午|晚上|吗|呢|提醒|闹钟|然后|事|东西
  fact:
    - 什么|谁|哪|吗|呢|怎么|几|多少|提醒|了没|你
  part: [提醒, 吗, 谁, 什么]

replies:
  gap: ""
  timer: 计时器
  alarm: 闹钟
  reminder: 提醒
  hour: 1小时
  hours: "{count}小时"
  minute: 1分钟
  minutes: "{count}分钟"
  second: 1秒
  seconds: "{count}秒"
  clock: "{part}{hour}点{minute:02}分"
  on_the_hour: "{part}{hour}点"
  today: 今天{clock}
  tomorrow: 明天{clock}
  this_week: "{weekday}{clock}"
  on_date: "{month}{day}日{clock}"
  every_0123456: 每天{clock}
  every_01234: 周一到周五{clock}
  every_56: 每周末{clock}
  every: 每{days}{clock}
  list_separator: 、
  named_timer: "{label}计时器"
  named_alarm: "{label}闹钟"
  named_reminder: “{label}”的提醒
  set_length: "{name}设好了，{length}后响。"
  set_time: "{name}设好了，{when}。"
  out_of_reach: 这台设备空闲时会断开，可能要等你下次唤醒它才会响。
  too_many: 已经设了{count}个，请先取消一个。
  left: "{name}还剩{length}。"
  paused: "{name}暂停了，还剩{length}。"
  too_short: 剩下的时间不够减。
  nothing_rang: 刚才没有响铃。
  pending: "{name}定在{when}。"
  more: 另外还有{count}个。
  timer_of: "{length}的计时器"
  none: 现在没有{kind}。
  no_such: 没有这个{kind}。
  which: 是哪一个？
  cancelled: "{name}取消了。"
  cancelled_at: "{when}的{name}取消了。"
  cancelled_all: "{count}个都取消了。"
  dismissed: 好的。
  ring_timer: "{name}时间到了。"
  ring_alarm: 现在是{clock}，{name}响了。
  ring_reminder: 提醒你：{label}。
  ring_bare_reminder: 提醒的时间到了。
  late: 抱歉，通知晚了。{name}本该在{when}响。

  name_default: Sayso
  name_child: 皮皮
  name_reading: Robin
  hello_default: 好的，我是{name}。
  hello_child: 你好呀，我是{name}！想听故事，还是猜谜语？
  hello_reading: I'm {name}, and we'll read English together. To leave, say "stop reading".
  language_set: 好的，我只说中文。想改回来，就说“中英文都说”。
  language_any: 好的，语言恢复默认了。
  voice_set: 这是我现在的声音。
  no_other_voice: 我没有别的声音了。
  part_set: 好的。想改回来，就说“做回你自己”。

  memory_off: 这台设备的记忆是关着的，所以我不会记下。可以在控制台里打开。
  remembered: 我记住了。
  forgot_fact: 这件事我已经忘掉了。
  forgot_turn: 刚才那一轮对话我已经忘掉了。
  nothing_known: 我没有记过这件事。
  forget_all_question: 这会删除这台设备上所有的对话和记忆。确定吗？
  forgot_all: 全都忘掉了。
