//! Random programs that are valid by construction: they borrow-check, stay in bounds and end.

/// Appends a formatted line. Unlike a method, it lets the arguments use the generator too.
macro_rules! emit {
    ($generator:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $generator.function.lines.push(line);
    }};
}

mod borrow;
mod buffer;
mod checkpoint;
mod closure;
mod control;
mod expression;
mod helper;
mod integer;
mod iterator;
mod modules;
mod namesake;
mod nest;
mod parallel;
mod rebinding;
mod scope;
mod statement;
mod text;

use crate::random::Random;
use helper::Helper;
use scope::{Function, Kind, Variable};

const INPUTS: usize = 4;
const POINTS: usize = 4;
const LINES: std::ops::RangeInclusive<usize> = 10..=28;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Every construct, on a few numbers.
    Short,
    /// The same, with long loops.
    Long,
    Nests,
}

pub struct Program {
    origin: String,
    points: Vec<[f64; INPUTS]>,
    /// Both versions of the items, in the notation of [`text`].
    template: String,
}

impl Program {
    pub fn generate(seed: u64, style: Style, for_optimiser: bool) -> Self {
        let mut random = Random::new(seed);
        let mut coordinate = |_| (random.below(3000) as f64 - 1499.5) / 1000.0;
        let points = (0..POINTS)
            .map(|_| std::array::from_fn(&mut coordinate))
            .collect();
        let (detail, items) = match style {
            Style::Short => (
                "",
                Generator::program_of_usual_length(&mut random, false, for_optimiser),
            ),
            Style::Long => (
                ", with long loops",
                Generator::program_of_usual_length(&mut random, true, for_optimiser),
            ),
            Style::Nests => (", of loop nests", nest::program(&mut random)),
        };
        Self {
            origin: format!("seed {seed}{detail}"),
            points,
            template: text::lay_out(&items),
        }
    }

    pub fn annotated(&self, second_order: bool) -> String {
        let Self {
            origin,
            points,
            template,
        } = self;
        let others: String = points[1..].iter().map(|x| format!(", &{x:?}")).collect();
        format!(
            "//! The random program of {origin}.\nuse differentiate::prelude::*;\n\n\
             pub const X: &[f64] = &{:?};\npub const POINTS: &[&[f64]] = &[X{others}];\n{}",
            points[0],
            text::annotated(template, second_order),
        )
    }

    pub fn oracle(&self) -> String {
        format!("use oracle::prelude::*;\n{}", text::oracle(&self.template))
    }
}

struct Generator<'a> {
    random: &'a mut Random,
    long: bool,
    /// Whether to be sparing with what the optimiser declines.
    for_optimiser: bool,
    /// The function being written.
    function: Function,
    /// The lines of each finished item.
    items: Vec<Vec<String>>,
    helpers: Vec<(Helper, String)>,
    names: usize,
}

impl<'a> Generator<'a> {
    fn new(random: &'a mut Random, long: bool, for_optimiser: bool) -> Self {
        let function = Function {
            returns_value: true,
            ..Function::default()
        };
        Self {
            random,
            long,
            for_optimiser,
            function,
            items: Vec::new(),
            helpers: Vec::new(),
            names: 0,
        }
    }

    fn program_of_usual_length(
        random: &mut Random,
        long: bool,
        for_optimiser: bool,
    ) -> Vec<Vec<String>> {
        loop {
            let items = Generator::new(random, long, for_optimiser).program();
            if LINES.contains(&items.iter().map(Vec::len).sum()) {
                return items;
            }
        }
    }

    fn program(mut self) -> Vec<Vec<String>> {
        emit!(self, "{}pub fn f(x: &[f64]) -> f64 {{", text::ATTRIBUTE);
        self.declare(Variable::shared("x", Kind::Slice(INPUTS)).behind_reference());
        self.declare_scalar();
        self.declare_sequence();
        for _ in 0..self.random.below(if self.for_optimiser { 2 } else { 3 }) {
            self.declaration();
        }
        if self.long {
            self.repetition();
        }
        for _ in 0..self.random.between(2, 3) {
            self.statement();
        }
        emit!(self, "{}", self.summary());
        emit!(self, "}}");
        self.items.push(self.function.lines);
        self.items
    }

    /// Whether to write something that the optimiser declines, or should. It must still meet such code now and then.
    fn dares(&mut self) -> bool {
        !self.for_optimiser || self.random.percent(12)
    }

    fn define_once(&mut self, item: &str) {
        let lines = vec![item.to_owned()];
        if !self.items.contains(&lines) {
            self.items.push(lines);
        }
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }
}
