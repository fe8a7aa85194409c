//! English word lists, and the base form of an inflected verb.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::rule::among;

/// Verbs that open an order to a programmer.
const VERBS: &str = "abort accept adapt add address adjust adopt align allow amend analyse analyze annotate append apply
    archive ask assert assign attach attempt audit automate avoid back backfill backport bake batch be begin benchmark
    bind bisect block break bring build bump bundle bypass cache call cancel cap capture carry cast catch centralise
    centralize change check cherry-pick choose clamp clarify clean clear clone close coerce collapse collect combine
    comment commit compare compile complete compress compute configure confirm connect consolidate containerize continue
    convert copy correct cover create cut debounce debug declare decouple decrease dedupe deduplicate default defer define
    delay delete deploy deprecate describe design destroy detect diff dig disable discard display do dockerize document
    double double-check downgrade download draft draw drop dump duplicate edit embed emit enable encode encrypt enforce
    ensure escape evaluate exclude execute exit expand expire explain explore export expose extend extract factor fail fall
    fetch file fill filter find finish fix flag flatten flip flush focus fold follow force force-push fork format
    free freeze gate generate get give go grant group guard handle hard-code hardcode harden hash help hide hoist hold hook
    host ignore implement import improve include increase index initialise initialize inject inline insert inspect install
    instrument integrate introduce invalidate investigate isolate keep kick kill land launch lazy-load leave let lift
    limit link lint list live load localize lock log look loosen lower maintain make map mark mask match measure memoise
    memoize merge migrate minify mirror mock modify monitor mount move name narrow normalise normalize note notify omit open
    optimise optimize outline override overwrite package pad page paginate parallelise parallelize parameterize parse pass patch
    pause persist pick pin plan point polish poll populate port post postpone precompute prefetch prefix preload prepare
    preserve prevent print prioritise prioritize proceed process profile promote protect prototype provide provision proxy prune
    publish pull purge push put quarantine query queue quote raise rate-limit read rebase record recover redact redirect
    reduce refactor refresh register reject relax release rely remain remove rename render renew preconnect reorder repair repeat replace
    report reproduce request require reset resize resolve restore restrict resume retain retire retry return revert review
    revoke rewrite rip roll rotate round route run sanitise sanitize save scaffold scale scan schedule scope scrub search seed
    send separate serialise serialize serve set shard share ship shorten show shrink shut sign silence simplify sketch skip
    sort spawn specify speed spin split squash stage standardise standardize start stash stay stick stop store stream strip
    stub submit summarise summarize support suppress surface swap switch sync tackle tag take target tear tell test throttle throw
    tidy tighten toggle touch trace track translate treat trigger trim truncate try tune turn tweak unify update upgrade upload
    use vacuum validate vendor verify virtualise virtualize wait walk warm warn watch widen wipe wire work wrap write";
const VERB_PREFIXES: [&str; 4] = ["re-", "re", "un", "auto-"];
const IRREGULAR_PARTICIPLES: [(&str, &str); 16] = [
    ("broken", "break"),
    ("brought", "bring"),
    ("built", "build"),
    ("caught", "catch"),
    ("done", "do"),
    ("given", "give"),
    ("hidden", "hide"),
    ("kept", "keep"),
    ("made", "make"),
    ("overridden", "override"),
    ("rebuilt", "rebuild"),
    ("redone", "redo"),
    ("rewritten", "rewrite"),
    ("sent", "send"),
    ("taken", "take"),
    ("written", "write"),
];

pub const ARTICLES: &str = "a an the this that these those each every your my our its their";
pub const OBJECTS: &str = "it them this that these those both everything";
pub const PREPOSITIONS: &str = "in on at to into onto for from with without as by via under over behind inside outside
    against after before during per through within across";
pub const ADVERBS: &str =
    "also just first now then still only simply quickly instead actually really probably definitely
    always either next maybe perhaps temporarily manually automatically silently fully properly safely gradually
    completely explicitly immediately later here there today tomorrow locally globally separately";
const OTHER_WORDS: &str = "if once when failed proper i i'd i'll i'm we it it's they yes no not all some more one two quick simple full minimal";
/// Nouns and adjectives that open the name of an option, and are not products.
const PLAIN_WORDS: &str = "async background basic big blue bulk central clean client cloud column config cookie cron cursor custom
    daily dark data database deep direct eager edge error event exact external fast feature field fixed flat frontend backend
    global hard header hybrid input integration internal key keyset large lazy light local long manual materialized memory
    message module monorepo native new nightly offset offline online parallel partial password plain private public pure rate raw
    real remote row schema server service session shared short single small soft staging production static strict table
    third time token type unit user version web webhook weekly worker";
/// Endings that few names have.
const PLAIN_ENDINGS: &str = "ation ction ssion ment ness ity ive ous ful less able ible ical ental ential ional istic
    atic amic ized ised ated ted ded ching lling ting ging ning ding";

static VERB_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| VERBS.split_ascii_whitespace().collect());

pub fn is_verb(word: &str) -> bool {
    let word = word.trim_end_matches([',', ':']).to_ascii_lowercase();
    let stems = VERB_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    VERB_SET.contains(word.as_str()) || stems.filter(|stem| stem.len() > 2).any(|stem| VERB_SET.contains(stem))
}

/// Whether the case of `word` can be changed with no fear that it is a name.
pub fn is_common_word(word: &str) -> bool {
    is_verb(word) || [ARTICLES, PREPOSITIONS, ADVERBS, OTHER_WORDS].iter().any(|table| among(table, word))
}

/// Whether a capital on `word` comes only from its place at the start of a title: "Session", "Server-side".
pub fn is_plain_word(word: &str) -> bool {
    let word = word.split('-').next().unwrap_or(word);
    let is_listed = |word: &str| is_common_word(word) || among(PLAIN_WORDS, word);
    is_listed(word)
        || word.strip_suffix('s').is_some_and(|singular| among(PLAIN_WORDS, singular))
        || word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && PLAIN_ENDINGS.split_ascii_whitespace().any(|ending| word.ends_with(ending))
}

/// "pinning" gives "pin".
pub fn base_of_gerund(word: &str) -> Option<String> {
    base_of_stem(word.to_ascii_lowercase().strip_suffix("ing")?)
}

/// "rebuilt" gives "rebuild".
pub fn base_of_participle(word: &str) -> Option<String> {
    if let Some((_, base)) = IRREGULAR_PARTICIPLES.iter().find(|(participle, _)| *participle == word) {
        return Some((*base).to_owned());
    }
    match word.strip_suffix("ed") {
        Some(stem) => base_of_stem(stem),
        None => among("run rerun re-run set reset split cut put", word).then(|| word.to_owned()),
    }
}

fn base_of_stem(stem: &str) -> Option<String> {
    let mut letters = stem.chars();
    let (last, shorter) = (letters.next_back()?, letters.as_str());
    let undoubled = shorter.ends_with(last).then(|| shorter.to_owned());
    let with_y = (last == 'i').then(|| format!("{shorter}y"));
    [Some(stem.to_owned()), Some(format!("{stem}e")), undoubled, with_y]
        .into_iter()
        .flatten()
        .find(|base| is_verb(base))
}
