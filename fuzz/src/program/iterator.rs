//! Iterator chains.

use super::Generator;
use super::scope::Access;
use super::text::{atom, cast};

impl Generator<'_> {
    /// An iterator of `f64` that yields one item for each element of `sequence`.
    pub fn elementwise(&mut self, sequence: &str) -> String {
        let (e, other) = (self.fresh("e"), self.fresh("u"));
        match self.random.below(6) {
            0 => format!("{sequence}.iter().copied()"),
            1 => format!("{sequence}.iter().rev().cloned()"),
            2 => format!("{sequence}.iter().map(|{e}| {e} * {})", self.bounded(0)),
            3 => format!(
                "{sequence}.iter().enumerate().map(|({other}, {e})| {e} / {})",
                cast(&format!("({other} + 1)"))
            ),
            4 => format!(
                "{sequence}.iter().scan({}, |{other}, &{e}| {{ *{other} = {other}.sin() + {e}; Some(*{other}) }})",
                self.leaf()
            ),
            _ => format!("{sequence}.iter().map(|&{e}| {})", self.closure_body(&[&e])),
        }
    }

    /// An iterator of `f64` of any length, possibly empty.
    pub fn chain(&mut self) -> Option<String> {
        let (sequence, second) = (self.sequence(Access::Read)?, self.sequence(Access::Read)?);
        let (text, e, other) = (&sequence.text, self.fresh("e"), self.fresh("u"));
        let source = match self.random.below(9) {
            0 | 1 => format!(
                "{text}.iter().zip({}.iter()).map(|({e}, {other})| {e} * {other})",
                second.text
            ),
            2 => format!("{text}.windows(2).map(|{e}| {e}[0] * {e}[1].cos())"),
            3 => format!("{text}.chunks(2).map(|{e}| {e}[0] * {e}[{e}.len() - 1])"),
            4 => format!(
                "(0..{text}.len()).map(|{e}| {text}[{e}] * {})",
                atom(&self.leaf())
            ),
            5 => format!("{text}.iter().chain({}.iter()).copied()", second.text),
            _ => self.elementwise(text),
        };
        let adapter = match self.random.below(14) {
            0 => ".skip(1)".into(),
            1 => ".take(2)".into(),
            2 => ".step_by(2)".into(),
            3 => format!(".filter(|&{e}| {e} > {})", self.leaf()),
            4 => format!(".take_while(|{e}| *{e} < {})", self.constant()),
            5 => format!(".flat_map(|{e}| [{e}, {e}.cos()])"),
            6 => format!(
                ".filter_map(|{e}| ({e} < {}).then(|| {e} * {e}))",
                self.constant()
            ),
            7 => ".map(f64::sin)".into(),
            _ => String::new(),
        };
        Some(source + &adapter)
    }

    pub fn reduction(&mut self) -> Option<String> {
        let (chain, start) = (self.chain()?, self.leaf());
        let (total, e) = (self.fresh("u"), self.fresh("e"));
        Some(match self.random.below(10) {
            0 => format!("{chain}.map(f64::cos).product::<f64>()"),
            1 => format!("{chain}.fold({start}, f64::max)"),
            2 => format!("{chain}.fold({start}, |{total}, {e}| {total}.sin() * {e})"),
            3 => format!("{chain}.reduce(|{total}, {e}| {e} - {total}.atan()).unwrap_or({start})"),
            4 => format!("{chain}.min_by(f64::total_cmp).unwrap_or({start})"),
            5 => format!("{chain}.last().unwrap_or({start})"),
            _ => format!("{chain}.sum::<f64>()"),
        })
    }
}
