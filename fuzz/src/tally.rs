//! The counts of a campaign.

use oracle::Verdict;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub not_compiling: usize,
    points: Verdict,
    /// These four divide the programs that passed.
    taken: usize,
    handed_back: usize,
    never_compared: usize,
    declined: BTreeMap<String, usize>,
}

impl Tally {
    pub fn pass(&mut self, verdict: Verdict) {
        self.passed += 1;
        self.points.compared += verdict.compared;
        self.points.skipped += verdict.skipped;
        self.points.panicking += verdict.panicking;
        *match verdict.declined {
            Some(reason) => self.declined.entry(without_numbers(&reason)).or_default(),
            None if verdict.handed_back > 0 => &mut self.handed_back,
            None if verdict.compared == 0 => &mut self.never_compared,
            None => &mut self.taken,
        } += 1;
    }

    pub fn progress(&self, total: usize) -> String {
        let Self {
            passed,
            failed,
            not_compiling,
            points,
            ..
        } = self;
        format!(
            "{} of {total}: {passed} passed, {failed} failed, {not_compiling} did not compile \
             (points: {} compared, {} skipped, {} panic as they should)",
            passed + failed + not_compiling,
            points.compared,
            points.skipped,
            points.panicking,
        )
    }

    /// A public entry point does not tell whether its call was handed back, so only `--optimiser` can.
    pub fn of_the_optimiser(&self, was_called_directly: bool) -> String {
        let line = |count: usize, what: &str| format!("{count:>7}  {what}\n");
        let mut text = if was_called_directly {
            line(self.taken, "taken by the optimiser, and right")
                + &line(
                    self.failed + self.not_compiling,
                    "wrong, or did not compile",
                )
                + &line(
                    self.handed_back,
                    "handed back at run time, at a point that does not panic",
                )
        } else {
            line(self.taken, "have a fast path, and are right")
        };
        text += &line(self.never_compared, "had no point to compare");
        text += &line(self.declined.values().sum(), "declined:");
        let mut reasons: Vec<_> = self.declined.iter().collect();
        reasons.sort_by_key(|(_, count)| Reverse(**count));
        text.extend(
            reasons
                .into_iter()
                .map(|(reason, &count)| line(count, &format!("  {reason}"))),
        );
        text
    }
}

/// Names and lines differ from program to program, where the reason is the same.
fn without_numbers(reason: &str) -> String {
    reason.replace(|c: char| c.is_ascii_digit(), "")
}
