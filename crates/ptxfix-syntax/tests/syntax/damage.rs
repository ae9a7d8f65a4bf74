//! Losslessness, on text that is damaged at random from a fixed seed.

use crate::Parse;

const ROUNDS: usize = 20_000;

/// What opens, closes or ends something in one of the languages.
const DEBRIS: [&str; 32] = [
    "\"", "/*", "*/", "//", ";", "\n", "\r", " ", "{", "}", "(", ")", "[", "]", "<", ">", ",", ":", "=", "%",
    "@", "!", "#", "$", ".", "\\", "-", "0", "é", "\0", "@@DWARF ", "define ",
];

/// A linear congruential generator, with Knuth's constants.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 32) as usize % limit
    }
}

fn damage(text: &mut Vec<u8>, random: &mut Random) {
    let start = random.below(text.len() + 1);
    let end = text.len().min(start + random.below(20));
    match random.below(8) {
        0 => text.truncate(start),
        1 | 2 => drop(text.drain(start..end)),
        3 => {
            let (copy, at) = (text[start..end].to_vec(), random.below(text.len() + 1));
            text.splice(at..at, copy);
        }
        _ => drop(text.splice(start..start, DEBRIS[random.below(DEBRIS.len())].bytes())),
    }
}

fn check(parse: Parse, is_trivia: fn(&[u8]) -> bool, text: &[u8]) -> Result<(), String> {
    let mut end = 0;
    for statement in parse(text) {
        let (span, errors) = (statement.span, statement.errors);
        if span.is_empty() || span.start() < end || span.end() > text.len() {
            return Err(format!("{span:?} is empty or out of order"));
        }
        if !is_trivia(&text[end..span.start()]) {
            return Err(format!("code is lost before {span:?}"));
        }
        if statement.is_unread && errors.len() != 1 {
            return Err(format!("the unread {span:?} has {errors:?}"));
        }
        if errors.iter().any(|error| error.span.start() < span.start() || error.span.end() > text.len()) {
            return Err(format!("{span:?} has misplaced {errors:?}"));
        }
        end = span.end();
    }
    if is_trivia(&text[end..]) { Ok(()) } else { Err(format!("code is lost after {end}")) }
}

/// Statements come in order, with nothing but trivia around them, and an unread one has one error.
pub fn assert_lossless(parse: Parse, module: &str, is_trivia: fn(&[u8]) -> bool) {
    let mut random = Random(1);
    for round in 0..ROUNDS {
        let mut text = module.as_bytes().to_vec();
        for _ in 0..=random.below(4) {
            damage(&mut text, &mut random);
        }
        if let Err(complaint) = check(parse, is_trivia, &text) {
            panic!("round {round}: {complaint}, in\n{}", String::from_utf8_lossy(&text));
        }
    }
}
