//! Numbers and times, short enough for a status line.

use crate::i18n::language;

/// 950, 12.3k, 128k, 1.2M.
pub fn tokens(count: u64) -> String {
    match count {
        0..1_000 => count.to_string(),
        1_000..1_000_000 => scaled(count, 1_000, "k"),
        _ => scaled(count, 1_000_000, "M"),
    }
}

pub fn bytes(size: u64) -> String {
    match size {
        0..1_024 => format!("{size} B"),
        1_024..1_048_576 => scaled(size, 1 << 10, " KiB"),
        _ => scaled(size, 1 << 20, " MiB"),
    }
}

pub fn duration(millis: u64) -> String {
    let (minutes, seconds) = (millis / 60_000, millis / 1_000 % 60);
    match millis {
        0..10_000 => tf!("{}s", "{} 秒", scaled(millis.max(100), 1_000, "")),
        10_000..60_000 => tf!("{seconds}s", "{seconds} 秒"),
        _ => tf!("{minutes}m {seconds}s", "{minutes} 分 {seconds} 秒"),
    }
}

/// Like [`duration`], but in milliseconds below one second.
pub fn precise_duration(millis: u64) -> String {
    if millis < 1_000 { tf!("{millis} ms", "{millis} 毫秒") } else { duration(millis) }
}

/// How long ago, in one unit.
pub fn age(millis: i64) -> String {
    let (minutes, hours, days) = (millis / 60_000, millis / 3_600_000, millis / 86_400_000);
    match (minutes, hours, days) {
        (..1, ..) => tf!("now", "刚刚"),
        (_, 0, _) => tf!("{minutes}m", "{minutes} 分钟"),
        (.., 0) => tf!("{hours}h", "{hours} 小时"),
        (.., ..30) => tf!("{days}d", "{days} 天"),
        (.., ..365) => tf!("{}mo", "{} 个月", days / 30),
        _ => tf!("{}y", "{} 年", days / 365),
    }
}

pub fn date(millis: i64) -> String {
    // Digits alone do not tell the day from the month.
    let style = js_sys::JSON::parse(r#"{"dateStyle": "medium"}"#).unwrap_or_default();
    js_sys::Date::new(&(millis as f64).into()).to_locale_date_string(language().code(), &style).into()
}

pub fn date_time(millis: i64) -> String {
    let style = js_sys::JSON::parse(r#"{"dateStyle": "medium", "timeStyle": "short"}"#).unwrap_or_default();
    js_sys::Date::new(&(millis as f64).into()).to_locale_string(language().code(), &style).into()
}

/// Integer arithmetic, since formatting a float would add 20 KB to the page.
fn scaled(value: u64, unit: u64, suffix: &str) -> String {
    let (whole, tenths) = (value / unit, value % unit * 10 / unit);
    if whole >= 100 || tenths == 0 { format!("{whole}{suffix}") } else { format!("{whole}.{tenths}{suffix}") }
}
