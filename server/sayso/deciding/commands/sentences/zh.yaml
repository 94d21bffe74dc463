# Mandarin instant commands, laid out like en.yaml. Write simplified characters: traditional ones
# are converted before matching.
language: zh

lists:
  color:
    red: "[大]红"
    orange: 橙|橘|橘黄|橙黄|桔
    yellow: 黄|金[黄]
    green: 绿
    cyan: 青|蓝绿
    blue: 蓝
    purple: 紫
    pink: 粉[红]
    white: "[冷|纯]白"
    warm white: 暖(白|黄)
  # Not colours by themselves: 让房间变暖 is about heating.
  warmth: {white: 冷, warm white: "[温]暖"}
  effect:
    rainbow: 彩虹|七彩|炫彩|彩色
    breathe: 呼吸
    blink: 闪烁
    solid: 常亮
  power:
    true: 打开|开启|开开|开|启动|启用|激活|点上|点着|接通
    false: 关闭|关掉|关上|熄灭|熄掉|灭掉|关|熄|关灭|切断|停用|禁用|灭
  named_level:
    100: 最(大|高|亮|强|响)[声|级|档|值]|百分[之]百|满[格]
    80: 高档
    50: 一半|中等|中档
    20: 低档
    5: 最(小|低|暗|弱)[声|级|档|值]
  named_end: {100: 大|高|亮|响, 5: 小|低|暗}
  high_or_low: {80: 高, 20: 低}
  two_tenths: {20: 两}
  size:
    10: "[一]点[点][儿]|[一]些|[一]丢丢|一[个](档|格|级[别])"
    20: 两[个](档|格|级[别])
    30: 三[个](档|格|级[别])
    40: 很多|许多
  way: {1: "高|大|强|响[亮]", -1: 低|小|弱|轻}
  push:
    1: 提高|提升|增加|增大|增强|加大|加强|升高|放大|加高|增高|提大|拉高|调强|(调|开|弄|拧)(高|大)|上调|(往|向)上调|(调|升|提|加)上(去|来)
    -1: 降低|减小|减少|减弱|减低|(调|开|关|放|弄|拧)(低|小)|调弱|下调|(往|向)下调|(调|降)下(来|去)|减轻|缩小|压低|拉低
  plus: {1: 加|升|(向|往)上, -1: 减|降|(向|往)下}
  brighter: {1: "[明|光]亮", -1: "[昏]暗|暗淡"}
  louder: {1: 大|响, -1: 小|轻}
  all: {true: "(所有|全部)[的]|每[一](盏|个)"}
  adjustable:
    light: <light>[[的]<brightness>]
    volume: <volume>
    screen: <screen>[[的]亮度]

rules:
  here: "[这个|这间](房间|屋子)[里[面]|内|中][的]|(这里|这儿|这边|屋里|室内)[的]"
  whose: (我|你|您|我们|当前|现在|目前)[的]|这(个|盏|些)|那(个|些)
  lamp: "[电|彩|智能|照明]灯[光|带|泡|具|源]|led[灯]|[灯光]照明|光(线|照|亮)|亮光"
  light: "[<here>|<whose>][{all:everywhere}]<lamp>|{all:everywhere}<whose><lamp>"
  brightness: (亮度|明亮度|强度|功率|光)[水平|级别]|水平|级别
  room: "[这个|整个](房间|屋子)[里]|这里|这儿|屋里"
  speaker: "[<whose>][所有[的]](音箱|音响|扬声器|扩音器|喇叭|[音乐|媒体]播放器|设备|媒体|音乐[系统]|[这首]歌[曲]|音频|系统)"
  sound: "[<whose>|<speaker>[上|里][的]|[你](说话|播放)[的]][所有[的]|主](音量|声音|声量)[[的](大小|水平|级别|等级|控制)]|音乐声|[你[的]]嗓门"
  volume: <sound>|<speaker>
  mute: (静音|消音)[模式|状态]|无声模式
  screen: "[<whose>](屏幕|萤幕|荧幕|显示屏|背光)"
  ba: 把|将|让|使[得]|给
  it: 它[们]|这个|那个
  set: 调[节|整]|设[置|定]|改[变]|更改|更换|变[更|换]|修改|换|切[换]|转[换|变]|开|弄
  to: 到|成|为|至|回
  tenth: "{tenths:level}成|{two_tenths:level}成"
  exact: (百分之{number:level}|{notch:level}(档|级)|{number:level}%|<tenth>|{named_level:level})
  level: (<exact>|{plain_number:level})[的][亮度|音量]
  by: "[了]({size:amount}|百分之{number:amount}|{number:amount}%|({tenths:amount}|{two_tenths:amount})成|{plain_number:amount}|一下)"
  more: "[再][稍微|稍稍][再]"
  hue: "({color}|{warmth:color})([的][颜]色[[色]调]|光)"
  look: (<hue>|{color}|{effect}[色|模式|效果]|{color}[色]{effect})[的]
  lit: ({color:_}[色]|{effect:_})[的]<lamp>
  colors: <light>[[的]颜色]
  from: (从|由){color:_}[色|灯|光]
  want: "[我][想|需]要|我想|给我[来]|来|给"
  some: "[一](点[儿]|些)"
  tell: 告诉我|[我]想知道|说[一下]|报[一下]|显示|[你]知道|看[一]下

commands:
  # Words around a command
  - slots: {filler: true}
    sentences:
      - 嘿|嗨|喂|哎|嗯|呃|啊|哦|好[的]|你好|您好|hey|hi|ok
      - 小智|小志|小度|小爱[同学]|天猫精灵|小谷|欧丽|sayso|alexa|jarvis|siri|olly
      - 系统|助手|(就|这样就)(行|好|可以)[了]|我(要|想)[去](睡[觉]|休息)了|(宝宝|孩子|婴儿)(在睡觉|正在睡觉|睡[着]了)
      - 谢谢[你]|吧|呀|啦|哈|呗|一下|现在|马上|立刻|立即|赶紧|赶快|快[点]|拜托|劳驾
      - 我[什么也|什么都|都](听|看)不(见|到|清[楚])[你说话|你][了]|[在这里]很难(看|听)[得](见|到|清[楚])
  - slots: {filler: true, unfinished: true}
    sentences:
      - 请[你|您]|麻烦[你|您]|(帮|给|替|为)我|帮忙|你|您|让我们|试着|我(想|要|需要|希望|得)[让][你]
      - 然后|并[且]|再|还有|同时|顺便|接着|那个|那|先|重新|稍微
  - slots: {filler: true, asks: true, unfinished: true}
    sentences: ["[你|您|我们|我](能[够]|可以|能不能|可不可以|能否)"]
  - slots: {filler: true, asks: true}
    sentences: ["(好|行|可以)(吗|么|嘛)|好不好|行不行|你能[帮我]做[到|[一]下]吗"]
  - slots: {filler: true, question: true}
    sentences: [吗|么|嘛|请问]

  # The light
  - slots: {target: light}
    sentences:
      - "{power}[一下|下|个]<light>[[的](电源|开关)]"
      - <ba><light>[[的](电源|开关)][都|全[部|都]][给[我]]{power}[了|起来|下]
      - "[<ba>]<colors>[都][<from>]<set>[<to>]<look>[灯[光]]"
      - <ba><room>[的颜色]<set>([<to>]<hue>[的]|{color})
      - <set><colors>[<from>]<to><look>
      - <light>[都]给我{power}[了]
      - <ba><light>(发[出]|显示|亮)<hue>|<light>改用<hue>|用<hue>照亮<room>
      - (打开|开启|开){effect}灯[光]效[果]
      - <ba><light>{effect}[起来]
      - (打开|开启|开|<want>|用|使用|选择|显示|亮|点亮|[<from>]<set>[<to>])[一下|个|一个|点]<look><lamp>
      - (打开|开启|开|<want>|用|<set><to>)({effect}(模式|效果)|({color}|{warmth:color})光|彩虹)
      - <ba><look><lamp>(打开|开启|开[开]|点亮)
      - "[<ba>|打开|开]<look><lamp>[[的]亮度][<set>][<to>]<level>"
      - <more>(调|变|提|加|增|减|弄){brighter:direction}[<by>](光|<light>[[的]<brightness>]|<room>[[的]亮度])[<by>]
      - "[<ba>](光|<light>[[的]<brightness>]|<room>[[的]亮度])[都]<more>(<set>|提|加)[得|的|<to>][再|更[加]]{brighter:direction}[<by>|下来|起来]"
      - <set>[一下]<light>[<ba><it>](更{brighter:direction}[<by>]|{brighter:direction}<by>)
      - <want>[<light>]更{brighter:direction}[<by>][的<lamp>]
      - <want>[<some>]{brighter:direction}[<some>]的<lamp>
      - <ba>(<light>|<room>)<more>[更[加]]{brighter:direction}<by>
      - <ba>(<light>|<room>)(更[加]{brighter:direction}|{brighter:direction}下来)
      - "[<ba>]<light>[[的]亮度]调{brighter:_}<to><level>"
      - 调{brighter:_}<light><to><level>
      - "{push:direction}[<here>]光[的][亮度]"
      - "{push:direction}<here>亮度[<by>]"
      - <ba><here>亮度{push:direction}[<by>]
      - (我希望|<want>)<colors>(是|<set><to>)<look>
  - slots: {target: light, terse: true}
    sentences:
      - <light>[都|全[部|都]][请]{power}[下]
      - <look>灯[光][效[果]|打开]
      - "[更]{brighter:direction}[<some>]的<lamp>"
      - <light>{brighter:direction}下来
      - "({color}|{warmth:color})光|{effect}(模式|效果)"
      - <colors>[<to>]<hue>
      - <light>{effect}
      - <light>(能|可以)[<set>]<to><hue>吗
      - (<light>|<room>)(能|可以|能不能)[再][调|变][更]{brighter:direction}<by>[吗]
      - <light>[需要]<more>([更]{brighter:direction}<by>|更{brighter:direction})
  - slots: {target: light, color: warm white}
    sentences: ["[<ba>]<light>[<set>[得]][更[加]][温]暖[<some>]", "[打开|开|<set><to>|<want>][温]暖[的]<lamp>"]
  - slots: {target: light, power: true}
    sentences: ["<want><some>(<lamp>|光)|我(需|想)要(灯光|光[线])", (该|是时候|可以)开灯了]
  - slots: {target: light, effect: blink}
    sentences: ["<ba><light>闪(烁|起来|烁起来)"]
  - slots: {target: light, effect: solid}
    sentences: ["(停止|取消|结束){effect:_}[模式|效果]", "(别|不要)[再]闪[烁]了"]
  - slots: {target: light, power: false}
    sentences:
      - (关闭|关掉|关上|关)<lit>
      - <ba><lit>(关闭|关掉|关上|关了)
      - 关了<light>吧|<light>[都]关了吧|(该|是时候|可以)(关灯|把灯关[掉])了
  - slots: {target: light, power: true, direction: 1, or_on: true}
    sentences:
      - 点亮<light>|<ba><light>点亮|照亮<room>|<ba><room>照亮|亮灯|<ba>(<light>|<room>)亮起来
      - "[<want>|点亮]更多[的](<lamp>|光)"
  - slots: {target: light, direction: -1}
    sentences:
      - <ba><light>(不|别|不要)(那么|这么|太)亮
      - "[<want>]少<some>(<lamp>|光)|<light>少<some>|(淡|弱)化<light>"
      - "[<ba>]<light>[<set>[得|的]][更[加]]柔和<some>|<ba><light>(<set>[得]|更[加])柔和"
      - "[<want>][更]柔和[<some>]的<lamp>"

  # Levels of the light, the volume and the screen
  - slots: {}
    sentences:
      - "[<ba>]{adjustable:target}[都](<set>|{push:_}|降|升|加|减|放)<to>(<level>|{high_or_low:level})"
      - (<set>|{push:_}){adjustable:target}<to><level>
      - 设(置|定){adjustable:target}<level>
      - "[<ba>]{adjustable:target}(<set>)(百分之{number:level}|{number:level}%|最{named_end:level}|{named_level:level})"
      - "{push:direction}[<by>]{adjustable:target}[<by>]"
      - "[<ba>]{adjustable:target}[都][给我|需要]<more>{push:direction}[<by>][声]"
      - "[<ba>|<set>]{adjustable:target}<more>[(调|变|开)[得|的]][更]{way:direction}<by>"
      - "{plus:direction}<some>{adjustable:target}"
      - <ba>{adjustable:target}(变|更){way:direction}
      - "[<ba>]{adjustable:target}<more>{plus:direction}[<by>]"
  - slots: {level: 100}
    sentences: ["[<ba>]{adjustable:target}(拉|加)满"]
  - slots: {terse: true}
    sentences:
      - "{adjustable:target}[<to>](百分之{number:level}|{number:level}%|<tenth>|{plain_number:level}|最{named_end:level}|一半)"

  # Sound
  - slots: {target: volume}
    sentences:
      - "[(说|讲)[话][请|得|的]|放|播放]<more>[更]{louder:direction}(声[<by>]|[一]点[儿]声[音])[[地|的][(跟|对|和)我](说|讲)[话]|播放]"
      - <want>[更]{way:direction}[<by>][的](音量|声音)
      - "[用|以]最{named_end:level}[的](音量|声[音])[播放|说[话]]"
      - "[说[话|得]]{louder:direction}<some>(说|讲)[话]|(说|讲)[话|得]{louder:direction}<some>"
      - "[<ba><it>](调|开){louder:direction}声[<by>]|<ba><it>[更]{louder:direction}声[<by>]"
      - <volume>(能|可以|能不能)[再]({way:direction}<by>|{push:direction}[<by>])[吗]
      - "[<ba>]<volume><more>[调|放|开][得][更]{louder:direction}(声[<by>]|[一]点[儿]声)"
      - "[<ba><it>]调{louder:direction}[一]点[儿]声"
  - slots: {target: volume, power: false}
    sentences:
      - "[<ba>](<volume>|[你]自己)[都][<set>[<to>]]<mute>"
      - "[开启|打开|启动|启用|激活|进入|保持|全部|<set>[<to>]]<mute>"
      - "[<ba>]<mute>(打开|开启)|<sound>归零"
      - 静音[一下](<volume>|你自己)
      - (关闭|关掉|关上|关|屏蔽)<sound>
      - <ba><sound>(关闭|关掉|关上|关了)|<sound>(关闭|关掉|关了吧)
      - <set><volume>[<to>]<mute>
  - slots: {target: volume, power: true}
    sentences:
      - (取消|解除|关闭|关掉|退出)[<volume>[的]]静音[模式]|(别|不要|不用)静音了
      - "[<ba>]<mute>(取消|解除|关闭|关掉)[了]|<ba><mute>关了"
      - (恢复|打开|开启|开)<sound>|[<ba>]<sound>(打开|开开|恢复)

  # The screen
  - slots: {target: screen}
    sentences:
      - 调{brighter:direction}[<by>]<screen>[<by>]
      - "[<ba>]<screen>[[的]亮度]<more>((调|变)[得]{brighter:direction}[<by>]|{brighter:direction}<by>)"
      - "[<ba>]<screen>[[的]亮度]调{brighter:_}<to><level>"
  - slots: {target: text}
    sentences:
      - "[在|让]<screen>[上[面]](显示|写[上]|打出)[文字]{text}"
      - 把{text}(显示|写)(在|到)<screen>上
      - 显示文字{text}

  # With no name: what was last adjusted, or else the guess
  - slots: {guess: light}
    sentences:
      - "[<ba>]亮度(<set>|{push:_}|降|升|加|减|调{brighter:_})[<to>]最{named_end:level}"
      - "[<ba>]亮度((<set>|{push:_}|降|升|加|减|调{brighter:_})<to>|<set>)<level>"
      - (<set>|{push:_})亮度<to><level>|设(置|定)亮度<level>
      - "{plus:direction}<some>亮度"
      - "{push:direction}[<by>]亮度[<by>]"
      - "[<ba>]亮度<more>(({push:direction}|{plus:direction})[<by>]|{way:direction}<by>|调{brighter:direction}[<by>])"
      - "[<ba><it>]<more>((调|变|开|提|弄)[得][更]{brighter:direction}[<by>]|更{brighter:direction}[<by>]|{brighter:direction}<by>)"
      - "[<ba><it>]调{brighter:_}<to><level>"
      - "[<ba>(<it>|颜色)|颜色][<from>]<set><to><hue>|(变|换|来|恢复)[个]<hue>"
      - <set>颜色<to><hue>
  - slots: {guess: light, level: 100}
    sentences: ["[<set><to>]最亮|全亮|[<ba>]亮度(拉|加)满"]
  - slots: {guess: light, level: 5}
    sentences: ["[<set><to>]最暗"]
  - slots: {guess: volume}
    sentences: ["<ba><it><more>{push:direction}[<by>]"]
  - slots: {guess: light, terse: true}
    sentences: ["亮度[<to>]<level>", "<exact>[的]亮度"]

  # Follow-ups, which mean nothing by themselves
  - slots: {}
    sentences:
      - <ba><it>{power}[了]|{power}<it>
      - "[<ba><it>](<set>|{push:_})<to><level>"
      - <more>({push:direction}[<by>]|{way:direction}<by>)
      - <ba><it><more>{way:direction}<by>
  - slots: {power: false}
    sentences: [关掉|关闭|关了吧]
  - slots: {terse: true}
    sentences: ["<hue>[的]", "百分之{number:level}|{number:level}%|<tenth>"]
  - slots: {repeat: 1}
    sentences: ["再[来|多|调]{size:amount}", 还不够]

  # Complaints, which count only when no command comes with them
  - slots: {target: light, direction: -1, remark: true, terse: true}
    sentences: ["[<room>|<light>](太[过]|有[一]点[太])([明]亮|刺眼|晃眼)[了]|好(刺|晃)眼", "<light>太强了"]
  - slots: {target: light, direction: 1, or_on: true, power: true, remark: true, terse: true}
    sentences: ["[<room>|<light>](太|有[一]点[太])[昏]暗[了]", "(<room>|<light>)[太|很|好|真|有[一]点](黑|暗|黑暗)[了]"]
  - slots: {target: volume, direction: -1, remark: true, terse: true}
    sentences: ["<volume>(太|有[一]点[太])(大[声]|高|响|吵)[了]", "[你[说话|说得]](太|有[一]点[太])(吵|大声|响)[了]"]
  - slots: {target: volume, direction: 1, remark: true, terse: true}
    sentences: ["<volume>(太|有[一]点[太])(小[声]|低|轻)[了]", 太小声了]
  - slots: {target: screen, direction: -1, remark: true, terse: true}
    sentences: ["<screen>(太|有[一]点[太])(亮|刺眼)[了]"]
  - slots: {target: screen, direction: 1, remark: true, terse: true}
    sentences: ["<screen>(太|有[一]点[太])暗[了]"]

  # The clock
  - slots: {target: time}
    sentences:
      - "[<tell>][现在][是]几点[钟][了]"
      - "[<tell>](现在|当前)[的][是什么]时间[是(多少|几点|什么)]"
      - (告诉我|说[一下]|报[一下]|显示)时间|报时|现在[是]什么(时候|时间)
  - slots: {target: date}
    sentences:
      - "[<tell>](今天|今儿)[是]([几月]几(号|日)|多少号|(星期|周|礼拜)几|哪一天)[了]"
      - "[<tell>](今天|当前)[的]日期[是(多少|几号|什么)]"
      - (告诉我|显示)日期|日期是(多少|几号|什么)

  # Ending
  - slots: {target: stop}
    sentences:
      - 停[止|下[来]|一会[儿]]|取消|算了|够了|闭嘴|住(口|嘴)|打住|不用了|肃静|保持沉默|不许说话|嘘
      - "[保持]安静[点[儿]|一点|[一]些|下来]|(别|不要)[再](说[话]|讲[话]|吵|出声)[了]|停止(说|讲)话"
  - slots: {target: goodbye}
    sentences: ["再见|拜拜|晚安|回头见|下次(见|再聊)|退下|没事了|就这样"]

closing: "%|百分之({number}|百)|({tenths}|两)成"

not_literal:
  - 时间|日期|几点|天气|温度|新闻|日程|日历|电量|音量|亮度|状态|图片|照片|歌词|答案|结果
  - 我的|今天|明天|现在|什么|多少|怎么|一[个|首|张|些|下]|吗|了|如果|分钟|小时|然后|并且|灯|的
  - 不|太|很|坏|问题|错误|异常|模糊

endings:
  unfinished:
    - 把|将|帮我|给我|替我|请|请问|麻烦|麻烦你|告诉我|提醒我|帮我(查|找|看|放|订)[一下]
    - (调|设|设置|设定|调整|调节|改|换|变|切换|开|降|升|提高|降低|增加|调高|调低|调亮|调暗)(到|成|为|至)
    - 百分之|百分|然后|还有|而且|并且|但是|可是|因为|所以|如果|要是|或者|还是|以及|关于|比如|和|跟|与|从|往
    - 嗯|呃|那个|就是|我想|我要|我想要|我需要|我想(知道|问[一下]|听)|能不能|可不可以|你能|你可以|的话
    - 什么是|首都是|名字是|意思是|我叫|加上|减去|乘以|除以|一个|一首|一杯
    - 里的|所有[的]|一封|一张|一份|直到|来自|有多|么是
  unfinished_alone:
    - "[请|帮我](打开|开|关|调|设置|播放|放|查|查一下|搜索|显示)"
    - 我|你|这个|那|今天|明天|现在|怎么|[你好]小智
  finished:
    - 暖和|温和|柔和|平和|饱和|总和|麻将|武将|申请|邀请|(很|太|真|好)麻烦|高跟|脚跟|参与|交往|以往|来往|服从
    - 一把|拖把|火把|(哪|下|上|这|那|换|另|来|再讲|选|每)一(个|首|杯)|(是|要|喜欢)那个|嗯嗯
    - (发|念|读|唱|放|拿|报|推荐|[显|展]示)给我|(说|讲|听|你)的话|你好|谢谢|好的|可以|不要|不用|不是

hearing:
  shortest: [开灯, 关灯]
  likely:
    - "[请|帮我](开灯|关灯|(打开|关闭|关掉)灯[光]|把灯(打开|关掉|关闭|关了|关上))|(开|关)一下灯"
    - "[请](把灯[光]调(亮|暗)[一点]|调(亮|暗)灯光)|[再|调|灯光](亮|暗)一点|(提高|降低)亮度|把屏幕调(亮|暗)"
    - "[打开](COLOR色|彩虹|呼吸)灯|打开COLOR灯|(红|绿)灯|[把灯[光]](调|变|改|换)成COLOR色"
    - 打开(COLOR|彩虹)灯，亮度百分之NUMBER
    - (亮度|音量)[调到]百分之NUMBER|把(亮度|音量|灯)调到百分之NUMBER|[把]音量调到NUMBER
    - (大|小)(声[一]点|点声)|(声音|音量)(大|小)一点|[请]调(高|低|大|小)音量|(提高|降低)音量
    - "[把](音量|声音)调(高|低|大|小)[一点]|[把](音量|亮度)调到最(大|小)|[请|取消]静音"
    - (亮度|音量)调到一半|(把亮度|亮度)调(高|低)|太(亮|暗|吵)了|(打开|关闭|关掉)声音
    - "[现在]几点了|今天(几号|星期几)|别说了"
  colors: [红, 橙, 黄, 绿, 蓝, 紫, 粉, 白]
  decoys:
    - 你好|谢谢|好的|是的|不是|可以|可能|对|没有|等等|等一下|继续|开始|开心|快点|小智
    - (开|关)(门|窗|机)|开(车|会)|(打开|关闭|关掉)(电视|空调|风扇|音乐|窗帘|台灯)|(开|关)台灯|红绿灯
    - (打开|关闭|关掉)(卧室|客厅|书房)的灯|把(门|窗)(打开|关掉|关闭|关了|关上)|[请|帮我](开|关|打开)门
    - (早|晚|快|慢)一点|[现在]几度了
  opposites: {关闭: 打开, 关上: 打开, 关了: 打开, 关掉: 打开, 开: 关, 亮: 暗, 大: 小, 高: 低, 提高: 降低,
    亮度: 音量, 取消静音: 静音}
  polite: [请, 帮我]
  twists: ["别{}", "不要{}", "不用{}", "{}吗"]
  never:
    - 不|别|没|勿|甭|吗|呢|什么|怎么|为啥|哪|谁|是否|如果|要是|的话|时候
    - 明天|今晚|明早|晚上|早上|上午|下午|中午|分钟|小时|秒|[一]会儿|等会|待会|稍后|以后|之后|点钟|点半
    - (一|两|三|四|五|六|七|八|九|十)点(再|开|关|把|打)|闹(钟|铃)|定时|计时
    - 卧室|客厅|厨房|浴室|书房|客房|餐厅|厕所|卫生间|阳台|走廊|车库|门口|楼上|楼下|外面|台灯|床头|办公室
    - (顶|壁|吊|廊|夜|路|车|门|楼|射|筒|主|大|小|前|后|地|院|厅)灯|(我|他|她|孩子|宝宝)[的]房间|儿童房

replies:
  light_on: 灯开了。
  light_off: 灯关了。
  light_is_off: 灯是关着的。
  light_look: 已调成{look}。
  light_look_level: "{look}，亮度百分之{level}。"
  light_level: 亮度百分之{level}。
  light_up: 调亮了。
  light_down: 调暗了。
  volume_on: 声音开了。
  volume_level: 音量百分之{level}。
  volume_up: 音量调大了。
  volume_down: 音量调小了。
  screen_level: 屏幕亮度百分之{level}。
  screen_up: 屏幕调亮了。
  screen_down: 屏幕调暗了。
  text: 显示好了。
  tools: 好了。
  time: 现在是{part_of_day}{hour}点{minute}分。
  time_on_the_hour: 现在是{part_of_day}{hour}点整。
  date: 今天是{month}{day}日，{weekday}。
  stop: ""
  goodbye: 再见。

names:
  between_sentences: ""
  red: 红灯
  orange: 橙色灯
  yellow: 黄灯
  green: 绿灯
  cyan: 青色灯
  blue: 蓝灯
  purple: 紫色灯
  pink: 粉色灯
  white: 白灯
  warm white: 暖白灯
  rainbow: 彩虹灯
  breathe: 呼吸灯
  blink: 闪烁
  solid: 常亮
  night: 凌晨
  morning: 上午
  noon: 中午
  afternoon: 下午
  evening: 晚上
  weekdays: 星期一 星期二 星期三 星期四 星期五 星期六 星期日
  months: 1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月
