//! The English phrases that offer, ask and advise.

crate::rule::rules! {
    /// Asks leave to do what follows.
    ASKS_TO_DO = [
        r"\b(?:(?:do|would|did) you |you(?:'d| would)? )?(?:also |still )?(?:want|like|need|prefer) (?:for )?(?:me|us) to\b",
        r"\b(?:shall|should|can|may|could) (?:i|we)\b",
        r"\b(?:(?:would|do) you |you'd )(?:rather|prefer)(?: that| if)? (?:i|we)\b",
        r"\b(?:(?:is it|is that|would it be|are you) )?(?:ok|okay|alright|all right|fine|good|safe|happy|ready)(?: with you)? (?:(?:for me )?to|if (?:i|we)|with me)\b",
        r"\b(?:would|will) it (?:help|be (?:helpful|useful|better|worth it)|make sense)(?: for me)? (?:to|if (?:i|we))\b",
        r"\b(?:(?:do|would) you )?mind if i\b|\b(?:how|what) about(?: (?:if )?(?:i|we))?\b|\bdo you think (?:i|we) should\b|\b(?:permission|go-ahead|ok) to\b",
        r"^(?:i|we) should\b|^(?:is it )?worth\b|^any objections? (?:to(?: me| my)?|if i)\b",
    ];
    /// Asks what the user wants done, by either of them.
    ASKS_WISH = [
        r"\b(?:(?:do|would) you |you(?:'d| would)? |^)(?:also |still )?(?:(?:want|like|prefer|wish) to|rather|wanna)\b",
        r"^(?:(?:you|we) (?:can|could)|will you|to)\b",
    ];
    /// Asks whether the user wants the thing that follows.
    ASKS_FOR_THING = [r"\b(?:(?:do|would) you |you(?:'d| would)? |^)(?:also |still )?(?:want|like|prefer|need)\b", r"^interested in\b"];
    /// Puts a question without a question mark.
    INDIRECT = [
        r"\b(?:let me know|lmk|tell me|say|shout|ping me|confirm|decide|question is|need to know)(?: if| whether)\b|\bconfirm that\b",
        r"\b(?:up to you|your call) whether\b",
    ];
    /// Opens a question that yes or no cannot answer.
    OPEN = [r"(?:^|[,:;—–] ?|\b(?:so|and|but|know|me) )(?:what|which|where|when (?:should|do|would|did|does)|who|why|how)\b", r"\banything\b|\bsomething else\b"];
    NOT_OPEN = [r"\b(?:how|what) about\b|, which (?:is|was|means|would|will|makes)\b"];
    /// Asks for approval of what was just proposed.
    SEEKS_APPROVAL = [
        r"^(?:does |do |is |would )?(?:that|this|it|(?:the|this|that) (?:plan|approach))? ?(?:sounds?|looks?|seems?) (?:good|ok|okay|right|reasonable|fine|like a plan)(?: to you)?$",
        r"^(?:is (?:that|this) |are you )?(?:ok|okay|alright|good to go|agreed|interested)(?: with (?:you|that|this|the plan|this plan))?$",
        r"^(?:does|would) (?:that|this)(?: plan| approach)? work for you$|^(?:do you )?(?:agree|approve)$|^any objections?$|^(?:shall|should) i$|\b(?:want|like) me to$|^(?:do you want|would you like|want) that$",
    ];
    /// An action that only points back at what was proposed.
    POINTS_BACK = [
        r"^(?:proceed|go ahead|continue|carry on|start|begin|get started|go for it)(?: (?:with|on) (?:it|that|this)(?: \w+)?)?(?: now)?$",
        r"^(?:do|apply|make|implement|try|add|set) (?:it|so|that|this|(?:the|that|this|those|these) (?:change|fix|edit)e?s?)(?: up)?(?: now)?$",
    ];

    /// Offers, in a statement, to do what follows.
    OFFERS = [
        r"\bi(?: can| could|'m able to)\b(?: also)? ",
        r"\b(?:i'm |i am |i'd be |i would be |^|, )(?:also )?(?:happy|glad|ready) to\b",
    ];
    /// Promises what follows. With a [`WISH`] it is an offer.
    PROMISES = [r"\bi(?:'ll| will|'m going to| plan to| intend to)\b", r"\b(?:my|the) plan(?: is to| would be to|:)"];
    /// Makes an offer depend on nothing but the user's wish.
    WISH = [
        r",? ?\bif (?:you(?:'d| would)? (?:want|like|prefer|wish|agree|approve|rather)(?: me to| that| it| one)?|you're (?:happy|ok|okay|interested|fine)(?: with \w+)?|so|not|needed|necessary|desired|wanted|useful|helpful)\b",
        r",? ?\bif (?:that|it|this)(?:'s|'d| is| would| sounds| looks| seems)?(?: be)? (?:easier|better|helps?|helpful|useful|ok|okay|good|right|works(?: for you)?|fine)\b",
        r",? ?\b(?:just )?(?:say (?:the word|so|go|yes)|let me know|give (?:me )?the (?:go-ahead|word|green light|ok))\b",
        r",? ?\b(?:(?:once|when|whenever|as soon as|if) you(?:'re ready| are ready| confirm| approve| say so| give the go-ahead| like| want)|(?:with|on) your (?:go-ahead|approval|ok|confirmation))\b",
    ];
    CONDITION = [r"^(?:if|once|when|after|as soon as|unless|assuming|provided)\b"];
    /// What "I can" says when it offers nothing.
    OBSERVES = [r"^(?:see|confirm|tell|say|only|not|no|reproduce|find|be|get it|help(?: with (?:that|it|more)| further)?$)\b"];
    /// Courtesy that names no work.
    VAGUE = [
        r"\b(?:anything|something else|any (?:\w+ )?(?:questions?|changes?|adjustments?|tweaks?|help|issues?|part)|(?:more|further) (?:help|changes|assistance|information)|like (?:more|further) details?|questions)\b",
        r"^(?:you'd like |make )?(?:changes|adjustments|tweaks|help|more|adjust(?: it)?(?: further)?|help further|elaborate|clarify)$",
    ];

    /// Recommends what follows.
    RECOMMENDS = [
        r"\bi(?:'d| would)?(?: \w+ly| also| still)? (?:recommend|suggest|advise|propose)(?: that)?(?: (?:you|we)\b)?",
        r"\b(?:(?:my |the |^)(?:recommend\w+|suggest\w+|advice|proposed)(?: \w+){0,2}|(?:the|your) (?:best|right|safest|cleanest|proper) \w+)(?: is| would be|:)(?: to\b)?",
        r"\bi(?:'d| would)\b",
    ];
    /// Implies what follows.
    IMPLIES = [
        r"\b(?:you|we)(?:'ll| will|'d| would| may| might)?(?: \w+ly| also| still| just| now| then)* (?:should|need to|want to|have to|must|ought to|could|can either)\b",
        r"\b(?:fix|solution|remedy|workaround|answer|option|alternative|another|other|approach|step|move|thing|task|way(?: \w+){0,3}|left(?: to do)?|remains|remaining)(?: here| now| left| for (?:this|that))? (?:is|would be|will be)(?: simply| just)?(?: to\b)?",
        r"^(?:next(?: step| up)?|fix|solution|todo|to do|action|follow-up|remaining|still to do):",
        r"\b(?:(?:last|final|remaining|one more) (?:step|thing|task|piece)|(?:step|thing|task|piece) (?:left|remains|to go)):",
        r"\b(?:it|that)(?:'s|'d| is| would| might| may)(?: be)?(?: \w+ly| also)? (?:worth|(?:a good idea|good|best|wise|better|safer|sensible|time) to)\b",
        r"\b(?:would|might) make sense to\b|(?:^|\b(?:so|might|may|could|should) )(?:also )?consider\b|^to (?:fix|resolve|solve|unblock|avoid|prevent) [^,]*,|^alternatively,(?: you can| we can)?",
    ];
    /// Follows an action that would put things right.
    WOULD_HELP = [r" (?:should|would|will|ought to)(?: \w+ly| also)? (?:fix|resolve|solve|clear|remove|eliminate|prevent|avoid|cut|reduce|speed|bring|stop|unblock|help|make|get|take care|do|close|save|halve|be (?:the|a|enough))\b"];
    /// Follows a thing that wants work.
    IS_NEEDED = [r"(?: \w+ly| still| also| just| now| will)* (?:(?:needs?|ha(?:s|ve)|ought) to be|(?:should|must)(?: \w+ly| also)? be|needs?|could use)\b(?: \w+ly\b)?"];
    /// Says what to expect, not what to do.
    EXPECTATION = [r"\b(?:now|already|automatically|by default|from now on|no longer|as expected|shortly|within)\b|\bshould be (?:fixed|resolved|done|set)(?: by\b|$)"];
    /// Work that only the user can do.
    USERS_OWN = [r"^(?:log|sign) (?:in|out|into)\b|^(?:ask|tell|send|share|paste|give|provide|get|be|keep in mind|note|look like)\b|\byour (?:browser|terminal|shell|editor|ide|machine|phone|admin\w*|account|end|side)\b|\byourself\b"];
    /// What the user, asked "do you want to", would be doing in person.
    IN_PERSON = [r"^(?:review|look|take a look|have a look|read|inspect|think)\b|\b(?:yourself|on your (?:own|end|side))\b"];

    /// Opens work that was not done.
    UNDONE = [r"(?:n't|\bnot)(?: yet)? "];
    /// Ends the name of that work.
    CIRCUMSTANCE = [r" (?:yet|so|but|as|though)\b|,"];

    /// Where a new clause starts.
    CLAUSE = [r"[;:] |, (?:so |and |but )?| ?[—–] ?| - | (?:so|but|and) "];
    /// Where an action ends and talk about it begins.
    COMMENTARY = [r"; | ?—| [–-] |,? (?:because|since)\b|, (?:which|but|though|although|as|so|it|that|they|this|otherwise|and (?:i|it|that))\b"];
    /// Words that add nothing to an order.
    FILLER = [r"^(?:(?:or|and|so|but|also|just|then|now|either|instead|please|maybe|perhaps|simply|probably|definitely|easily|happily|certainly|otherwise|go ahead and),? )+", r" for you$", r",? (?:or not|then|please)$", r" while (?:i'm|i am|we're) (?:at it|here|in there)", "[,: ]+$"];
    OR = [r",? or,? (?:else )?| ?[—–] ?or |; or "];
    /// An "or" after these joins two things inside one action.
    BINDS_OR = [r"\b(?:any|no|if|when|whenever|whether|without|every|that (?:are|is|have)|one)\b", r"\b(?:check|scan|look|search|watch|grep)\b.* for \w+$"];
    /// The subject of a clause that states what is wrong.
    SUBJECT = [r"\bthe (?:[^ ,;]+ ){1,3}?(?:is|are|was|were|has|have)\b"];
}
