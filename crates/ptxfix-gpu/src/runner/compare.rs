//! Says how a cubin's results differ from the host's.

use std::iter;

use anyhow::{Result, ensure};
use ptxfix_gpu::{Answer, Ending, Tolerance, Trial};

use crate::child::Outcome;

pub fn with_host(trial: &Trial, outcome: &Outcome) -> Result<()> {
    let Outcome { ending, answers, stdout, stderr } = outcome;
    let expected = trial.plan.ending;
    ensure!(*ending == expected, "it ends in {}, not {}\n{stderr}", described(*ending), described(expected));
    for text in &trial.plan.message {
        ensure!(
            stderr.contains(text) || stdout.contains(text),
            "the driver's message lacks {text:?}\n{stderr}"
        );
    }
    // After a kernel has stopped, the driver gives no memory back, and need not print its buffer.
    if expected == Ending::Return {
        ensure!(
            answers.len() == trial.answers.len(),
            "it has {} of {} answers",
            answers.len(),
            trial.answers.len()
        );
        let differences = [wrong_answers(trial, answers), wrong_lines(&trial.printed, stdout)].concat();
        ensure!(differences.is_empty(), differences.join("\n"));
    }
    Ok(())
}

fn described(ending: Ending) -> &'static str {
    match ending {
        Ending::Return => "a return",
        Ending::Trap => "a trap",
        Ending::FailedAssertion => "a failed assertion",
    }
}

/// One entry for each operation that has a wrong answer, with the first such case.
fn wrong_answers(trial: &Trial, found: &[Answer]) -> Vec<String> {
    let cases = trial.plan.cases.iter().flat_map(|cases| iter::repeat_n(cases, cases.count)).enumerate();
    let wrong = Vec::from_iter(
        cases.filter(|&(index, cases)| !cases.tolerance.admits(&trial.answers[index], &found[index])),
    );
    let operations = wrong.chunk_by(|(_, one), (_, other)| one.name == other.name);
    Vec::from_iter(operations.map(|wrong| {
        let ((index, cases), record) = (wrong[0], trial.input.len() / found.len());
        format!(
            "{}: {} wrong, first case {index}\n  input {}\n  host  {}\n  GPU   {}",
            cases.name,
            wrong.len(),
            shown(&trial.input[index * record..][..record], Tolerance::Exact),
            shown(&trial.answers[index], cases.tolerance),
            shown(&found[index], cases.tolerance)
        )
    }))
}

/// As little-endian words of 64 bits, and as floats if the tolerance reads them so.
fn shown(bytes: &[u8], tolerance: Tolerance) -> String {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
    match tolerance {
        Tolerance::Exact => format!("{words:x?}"),
        Tolerance::Floats(floats) => format!("{words:x?} {:?}", Vec::from_iter(floats.format.lanes(bytes))),
    }
}

/// The first few lines that differ.
fn wrong_lines(host: &str, found: &str) -> Vec<String> {
    let [host, found] = [host, found].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let wrong = (0..host.len().max(found.len())).filter(|&index| host.get(index) != found.get(index));
    let line = |lines: &[&str], index: usize| {
        lines.get(index).map_or("nothing".to_owned(), |line| format!("{line:?}"))
    };
    Vec::from_iter(wrong.take(10).map(|index| {
        format!("printed line {}\n  host  {}\n  GPU   {}", index + 1, line(&host, index), line(&found, index))
    }))
}
