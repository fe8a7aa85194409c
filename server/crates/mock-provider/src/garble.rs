//! Seeded damage to text that has one JSON object a line: an event stream, an export or a log.

use fastrand::Rng;
use serde_json::{Value, json};

/// Makes one or two changes. Most leave every line valid JSON, and so reach past a reader's first check.
pub fn garble(text: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let objects: Vec<usize> = (0..lines.len()).filter(|at| lines[*at].contains('{')).collect();
    for _ in 0..random.usize(1..=2) {
        let [at, other] = [(); 2].map(|()| objects[random.usize(..objects.len())]);
        match random.u8(..12) {
            0 => lines[at].clear(),
            1 => lines[at] = lines[other].clone(),
            2 => lines.swap(at, other),
            3 => lines[at] = lines[at][..lines[at].floor_char_boundary(random.usize(..=lines[at].len()))].to_owned(),
            _ => {
                let (prefix, object) = lines[at].split_at(lines[at].find('{').unwrap_or(0));
                let Ok(mut value) = serde_json::from_str(object) else { continue };
                change(&mut value, &mut random);
                lines[at] = format!("{prefix}{value}\n");
            }
        }
    }
    lines.concat()
}

fn change(value: &mut Value, random: &mut Rng) {
    let odd = match value {
        Value::Object(fields) if !fields.is_empty() => {
            let key = random.choice(fields.keys()).expect("it is not empty").clone();
            return if random.u8(..12) == 0 { drop(fields.remove(&key)) } else { change(&mut fields[&key], random) };
        }
        Value::Array(items) if !items.is_empty() => {
            let at = random.usize(..items.len());
            return match random.u8(..8) {
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                _ => change(&mut items[at], random),
            };
        }
        Value::String(text) => json!(["", " ", "\0", "{", "好\n🙂", "../x", text.repeat(300), null, 1]),
        Value::Number(_) => json!([0, 1, 2, -1, 0.5, u32::MAX, i64::MAX, u64::MAX, null, "1"]),
        Value::Bool(was) => json!([!*was, null]),
        _ => json!([{}, [], [null], "x", 1]),
    };
    *value = random.choice(odd.as_array().expect("each is a list")).expect("none is empty").clone();
}
