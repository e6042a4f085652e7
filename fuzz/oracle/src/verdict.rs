//! What a program that passed tells the campaign, through its standard output.

use std::fmt;

/// Counts of points, and the value of `FAST_PATH`.
#[derive(Default)]
pub struct Verdict {
    /// The derivatives were right.
    pub compared: usize,
    /// The oracle met a kink, or a number that is not finite.
    pub skipped: usize,
    /// The function panics, and no derivative gave a number.
    pub panicking: usize,
    /// The optimiser's code left the work to the general path, though the function does not panic.
    pub handed_back: usize,
    pub declined: Option<String>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            self.compared,
            self.skipped,
            self.panicking,
            self.handed_back,
        ];
        counts
            .iter()
            .try_for_each(|count| writeln!(out, "{count}"))?;
        write!(out, "{}", self.declined.as_deref().unwrap_or_default())
    }
}

impl Verdict {
    pub fn read(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        let mut count = || lines.next()?.parse().ok();
        Some(Self {
            compared: count()?,
            skipped: count()?,
            panicking: count()?,
            handed_back: count()?,
            declined: lines.next().map(str::to_owned),
        })
    }
}
