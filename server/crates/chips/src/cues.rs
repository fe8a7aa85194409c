//! The phrases, English and Chinese, that tell what a line or a list is for.

crate::rule::rules! {
    /// Emoji and arrows that open a line.
    DECORATION = [r"^[\s\p{Extended_Pictographic}\u{fe0f}\u{200d}→✓✔]*"];
    TICKED = [r"^\s*[✅✓✔☑]", r"[(（](?:done|已完成)[)）]", r"✅\s*$"];
    QUOTATION = [r#""[^"]*""#, "“[^”]*”", "‘[^’]*’", "「[^」]*」", "『[^』]*』", r"(?:^| )'[^' ][^']*[?.!]'"];
    UNPARSED_BOLD = [r"\*\*([^*/]+)\*\*"];

    /// What numbers an option outside a Markdown list.
    MARKER = [
        r"^(?:option|approach|alternative|plan|path|choice|solution|route) (?:[a-h]|\d|one|two|three|four)\b[ :.)–—-]*",
        r"^(?:方案|选项|方法|做法|思路|方式|路线|办法) ?(?:[一二三四五六\d]|[a-h]\b)[ ：:.、，)）–—-]*",
        r"^[(（]?(?:[a-h]|\d)(?:[)）、：]|[.:] )\s*",
        r"^(?:[①-⑨•·]|\d\u{fe0f}?\u{20e3}|[一二三四五]、)\s*",
    ];
    /// A marker that by itself says the line is an option.
    NAMES_AN_OPTION = [r"^(?:option|approach|alternative|choice|方案|选项)"];
    /// A line that speaks to the user rather than carrying on a list item.
    ASIDE = [
        r"^(?-i:Which|Want me|Shall|Should I|Would you|Do you|Let me know|Tell me|How would)\b",
        r"^(?:你|您|请告诉|请选|告诉我|要我|需要我|要不要|选哪)",
    ];

    /// Introduces ways to go, of which the user picks one.
    OPTIONS = [
        r"\b(?:options|approaches|alternatives|choices|possibilities|strategies|candidates|directions|trade-?offs)\b",
        r"\b(?:two|three|four|five|\d|few|several|couple(?: of)?|some|possible) (?:\w+ ){0,2}(?:ways|fixes|solutions|paths|routes|designs|workarounds)\b",
        r"\b(?:either|choose|pick|your call|up to you|ways forward)\b",
        r"\b(?:i|we|you) (?:can|could|might)(?: also| now| next)?:?$",
        r"\b(?:me to|shall (?:i|we)|should (?:i|we)|like to|want to|you rather|you prefer)(?: also)?:?$",
        r"(?:[两二三四五几多\d] ?[种个条套]|以下|如下|可选|备选|可行|候选).{0,6}(?:方案|办法|方法|做法|改法|修法|思路|选择|选项|方式|方向|路|策略)",
        r"^(?:how|where|what|when) (?:would you (?:like|prefer)|do you (?:want|prefer)|sh(?:ould|all) (?:i|we|it|the|this))\b|[你您](?:希望|想|打算).*(?:怎么|怎样|如何)",
        r"[二三四]选一|任选|[选挑]一[个种项]|请选择|可以选|供你?选择|^(?:方案|选项)(?:对比|比较)?[：:]?$|(?:我|希望我|要我)(?:可以)?[：:]$",
    ];
    /// Introduces things left to do, of which the user may pick any.
    STEPS = [
        r"\bnext[ -](?:steps?|up|actions?|moves?|tasks?)\b|^next:?$|\bup next\b|\bwhat(?:'s| comes) (?:next|left)\b",
        r"\b(?:could|can|might|would|should|i'd|to)\b.*\b(?:next|from here)\b",
        r"\bto[ -]?dos?\b|\bfollow[ -]?ups?\b|\bremain(?:s|ing)?\b|\boutstanding\b|\baction items\b|\bloose ends\b",
        r"\b(?:still (?:needs?|open|missing|pending|to)|open items|not (?:yet )?done|(?:is|are|things|items|tasks|work) left)\b",
        r"\b(?:suggest(?:ions?|ed)?|recommend(?:ations?|ed)?|ideas|future work|worth \w+ing|to consider)\b",
        r"\b(?:possible|potential|further|optional|other) (?:\w+ )?(?:improvements|enhancements|optimi[sz]ations|additions|work)\b",
        r"\b(?:i|we|you) (?:could|might|may want)\b|\bi can\b|\bif you(?:'d| would)? (?:want|like)\b",
        r"下一步|接下来|后续|待办|待完成|待处理|未完成|还没做|还[需要差剩]|[还也]可以|剩[下余]|遗留|建议|可以考虑|可以继续|[优改][化进](?:方向|空间)|值得|可以.{0,6}(?:优化|改进|做)",
    ];
    /// Introduces a record, a reference or a procedure, even if it speaks of options or steps.
    RECORD = [
        r"\b(?:i|we)(?:'ve| have| had)?(?: also| already| just)? (?:considered|compared|tried|evaluated|weighed|rejected|ruled out|completed|finished|implemented|addressed|applied|added|did|made|fixed|removed)\b[^,;]*$",
        r"\b(?:(?:are|is|were|been) (?:all |now )*(?:done|complete|completed|finished|addressed|applied|resolved|fixed|implemented)|considered:?$|rejected)",
        r"\b(?:accepts?|supports?|takes|exposes?|provides?|offers|has|shows?|lists?|contains?) (?:\w+ ){0,3}(?:options|choices|strategies|ways)\b",
        r"\b(?:config(?:uration)?|command-line|cli|compiler|supported|new) options\b|\bto (?:reproduce|use it|run it|install|try it)\b|\bfor reference\b",
        r"(?:比较|对比|考虑|试|评估)过|[都已].{0,4}(?:完成|做完|处理完|解决|落实|改完)[^，,]*$|(?:支持|提供|接受)了?(?:以下|如下|这些|[两三四几])|配置[选项]|复现|使用方法|供参考",
    ];
    /// Introduces finished work or findings.
    DONE = [r"\b(?:done|changed|changes|did|found|summary|results?|fixed|added|updated)\b", "完成|改动|修改|变更|结果|发现"];
    /// Says that the choice is made, or the work done.
    SETTLED = [
        r"\b(?:i|we)(?:'ve| have)?(?: already| just| therefore)? (?:went|gone|chose|chosen|picked|opted|settled|decided|implemented|applied|used|took|kept|did|done|made|fixed)\b",
        r"\b(?:is|are|'s|been) (?:all |now |already )+(?:done|in place|fixed|applied|implemented)\b|\bnothing (?:\w+ )?(?:to do|needed|left)\b|\bno (?:\w+ )?(?:action|changes?) (?:is |are )?(?:needed|required)\b|^done\b",
        r"最[终后].{0,3}[选采用]|我(?:选|采用|用)[择的]?[了是]|采用了|已经?(?:帮你)?(?:按|采用|实现|改|修|加|处理|完成|做|照)|无需|不需要[再你做改]",
    ];
    /// Opens the answer to a question that the reply asked itself.
    ANSWER = [
        r"^(?:yes|no|nope|not|never|neither|both|because|probably|maybe|usually|only|absolutely|definitely|sure|it depends|in short|short answer|the (?:short )?answer|turns out|it turns out|i don't think)(?:[,:;]| [—–-]|$| not\b| really| quite| necessarily| if| when| in\b| for\b| here| yet| at all| is\b| on\b| so\b)",
        r"^because\b",
        r"^(?:不[用要会是能行必]|不需要|没必要|没有必要|因为|答案|其实|当然|是的|并不|未必|取决于|看情况|都不)(?:[，,：]|$|[^的话]{2})",
        r"^(?:要|会|能|可以|需要)(?:[，,]|$)",
    ];

    /// Asks the user to pick from a list.
    PICK = [
        r"\bwhich(?:ever)?\b.*\b(?:you|should|shall|first|sounds?|works?|fits?|suits?|will it be)\b|^which(?: one| way| \w+)?$|\b(?:know|me|say) which\b",
        r"\b(?:any|one|either|some|which) of (?:these|those|them|the above)\b|\b(?:pick|choose) (?:one|a|an|whichever)\b|\btake your pick\b",
        r"\b(?:want|like|need|do|tackle|add|take on) (?:either|any|both|any of it)(?: one| done| added)?$|\b(?:either|both|all) of (?:these|those)\b",
        r"\b(?:reply|answer|respond) with\b|\byour (?:call|preference|choice|pick)\b|\b(?:any|a) preference\b|\bup to you\b",
        r"\bhow (?:[a-z']+ ){1,5}(?:proceed|continue|handle|go|play)\b|\bwhere (?:\w+ ){1,5}(?:start|begin)\b|\bwhat (?:\w+ ){1,5}(?:prefer|do|next|first)$",
        r"哪[一]?[个种项条套些步边]|选哪|从哪|怎么选|如何选|请选|[选挑]一[个种]|回复.{0,3}(?:编号|序号|数字|[1a])|你[来的]?(?:决定|定|选择|偏好)|其中|任[何意]一|你怎么看|怎么(?:处理|做|推进)$",
    ];
    /// Points at one item of a list by its number or place.
    REFERENCE = [
        r"(?:\b(?:option|approach|alternative|plan|step|item|number) |#|(?:方案|选项|方法) ?)(?:[a-h]\b|\d\b|[一二三四五六])",
        r"\bthe (?:first|second|third|fourth|former|latter)\b|第 ?[一二三四五六\d]|[前后]者",
        r"(?:\b(?:with|for|towards?|recommend|suggest|pick|choose|is) |(?:推荐|建议|选|倾向于?) ?)\(?(?-i:[A-H1-9])\b",
    ];
    RECOMMENDS = [
        r"\b(?:recommend(?:ed|ation)?|suggest(?:ed)?|preferred|my (?:pick|vote|choice|preference))\b",
        r"\bi(?:'d| would|'m)? (?:personally )?(?:lean(?:ing)?|prefer|favou?r|go (?:with|for)|start with|pick|choose|vote)\b",
        r"推荐|建议|我.{0,3}(?:倾向|会选)|首选",
    ];
    DISCOURAGES = [r"(?:\bnot|n't|\bnever) (?:\w+ )?(?:recommend|suggest|pick|choose|go)|\b(?:advise|recommend|argue|caution|lean|vote|be|am|i'm) against\b|\bavoiding\b", "不太?(?:推荐|建议)"];
    /// Where a recommendation moves on to its reasons, or to what it turns down.
    REASON = [r" (?:over|rather than|instead of|because|since|unless|but|as it) |[;；]|因为|而不是|除非|但"];

    /// A bracketed remark, but not the brackets of `call()`.
    REMARK = [r"(?:^| )\([^()]*\)", "（[^（）]*）", r"[(\[【](?:推荐|recommended)[)\]】]", " ?⭐"];
    /// Parts an item's title from its description.
    TITLE_END = [r": |:$|：| [-–] |\s*(?:—+|→)\s*|[.?!](?: |$)|[。；？]|; "];
    /// Joins an item to the next, or only closes it.
    ALTERNATIVE_END = [r"(?:,? or|,? and|[,，]?或者|[,，])$"];
    /// Where the name of an option ends and its description begins.
    DESCRIPTION = [r", |，| (?:which|is|are|would|will|gives|keeps|if)\b"];
    /// Says what an option costs or gains, though it may open like an order.
    TRADE_OFF = [r"^(?:需要|但|(?:but|needs|requires)\b)", r"^\p{Han}{2}(?:起来)?(?:比较|[较更最很稍略])?(?:简单|复杂|方便|容易|麻烦|成本|[快慢小大少多](?:[，,]|$))"];
    /// Who would do the work of an item.
    SPEAKER = [r"^(?:(?:i|we|you)(?: can| could|'d|'ll)?|to) ", "^(?:我们?|你)?(?:可以|来)?(?:考虑)?"];
    /// A stem that can tell one item from another.
    TERM = [r"\b[a-z0-9]{3,5}", r"\p{Han}{2}", r"[\u{100000}-\u{10ffff}]"];
    /// The header of a table whose columns, not rows, are the options.
    CRITERIA = [r"^(?:criteri\w+|aspect|feature|dimension|factor|维度|对比项|特性|指标)?$"];
    /// A cell that only numbers its row.
    ROW_NUMBER = [r"^(?:option |方案 ?|选项 ?)?[a-h\d一二三四五]\.?$"];
}
