//! Declarations, assignments, and the mutating methods of containers.

use super::Generator;
use super::scope::{Access, Kind, VEC_FLOOR, Variable};
use super::text::{atom, cast, compound};

const MAX_NESTING: usize = 3;

impl Generator<'_> {
    pub fn statement(&mut self) {
        // A choice declines, before it emits anything, if the scope lacks what it needs.
        for _ in 0..10 {
            let may_nest = self.function.nesting + self.function.call_depth < MAX_NESTING;
            let done = match self.random.below(if may_nest { 45 } else { 13 }) {
                0..=3 => self.assignment(),
                4 => self.exchange(),
                5 => self.sequence_update(),
                6 => self.vec_update(),
                7 => self.aggregate_update(),
                8 | 9 => self.mutating_call(),
                10 | 11 => self.jump(),
                12 => self.integer_update(),
                13..=17 => self.repetition(),
                18..=20 => self.branch(),
                21..=23 => self.borrow(),
                24..=26 => self.closure(),
                27..=29 => self.rebinding(),
                30 | 31 => self.buffer(),
                32 | 33 => self.parallel_sum(),
                34 | 35 => self.checkpoint(),
                36..=38 => self.namesakes(),
                39..=41 => self.foreign_model(),
                _ if self.random.percent(8) => self.needless_read(),
                _ => self.integers(),
            };
            if done.is_some() {
                return;
            }
        }
        self.assignment();
    }

    /// The statements of a block or of a borrow's region, with `bindings` in scope.
    pub fn body(&mut self, bindings: impl IntoIterator<Item = Variable>) {
        self.function.nesting += 1;
        self.scoped(|g| {
            g.function.variables.extend(bindings);
            if g.random.percent(15) {
                g.declare_scalar();
            }
            let statements: &[fn(&mut Self)] = match g.random.below(4) {
                0 => &[Self::statement, Self::try_assignment],
                1 => &[Self::try_assignment, Self::statement],
                2 => &[Self::try_assignment],
                _ => &[Self::statement],
            };
            for statement in statements {
                statement(g);
            }
        });
        self.function.nesting -= 1;
    }

    fn try_assignment(&mut self) {
        self.assignment();
    }

    pub fn declaration(&mut self) {
        let (a, b) = (self.expression(1), self.leaf());
        let (stem, kind, value) = match self.random.below(7) {
            0 => return self.declare_scalar(),
            1 => return self.declare_sequence(),
            2 => ("pair", Kind::Pair, format!("({a}, {b})")),
            3 => (
                "maybe",
                Kind::Option,
                format!("({}).then_some({a})", self.condition()),
            ),
            4 => ("grid", Kind::Grid, format!("vec![vec![{a}, {b}]; 2]")),
            _ => {
                self.define_body();
                (
                    "body",
                    Kind::Body,
                    format!("Body {{ mass: {a}, at: [{b}, {}] }}", self.leaf()),
                )
            }
        };
        self.bind(stem, kind, &value);
    }

    fn define_body(&mut self) {
        self.define_once(
            "#[derive(Clone, Copy«, Differentiable»)]\nstruct Body { mass: f64, at: [f64; 2] }",
        );
    }

    pub fn bind(&mut self, stem: &str, kind: Kind, value: &str) {
        let name = self.fresh(stem);
        emit!(self, "let mut {name} = {value};");
        self.declare(Variable::mutable(&name, kind));
    }

    pub fn declare_scalar(&mut self) {
        if self.random.percent(25) {
            // Starts as a constant, and may become differentiated later.
            let name = self.fresh("a");
            emit!(self, "let mut {name}: f64 = {};", self.constant());
            self.declare(Variable::mutable(&name, Kind::Scalar));
        } else {
            let value = self.expression(1);
            self.bind("a", Kind::Scalar, &value);
        }
    }

    pub fn declare_sequence(&mut self) {
        let (a, b, c) = (self.leaf(), self.leaf(), self.leaf());
        let (kind, value) = match self.random.below(if self.long { 12 } else { 6 }) {
            0 => (Kind::Vec, "x.to_vec()".into()),
            1 => (Kind::Vec, format!("vec![{a}, {b}, {c}]")),
            2 => (Kind::Vec, format!("vec![{a}; {VEC_FLOOR}]")),
            3 => (
                Kind::Vec,
                format!("{}.collect::<Vec<f64>>()", self.elementwise("x")),
            ),
            4 => (Kind::Slice(3), format!("[{a}, {b}, {c}]")),
            5 => (
                Kind::Slice(2),
                format!("[{a}, {b}].map(|t| {})", self.closure_body(&["t"])),
            ),
            _ => {
                let length = self.random.between(9, 70);
                let element = format!("(x[k % 4] + {}).sin()", cast("k"));
                (
                    Kind::Vec,
                    format!("(0..{length}).map(|k| {element}).collect::<Vec<f64>>()"),
                )
            }
        };
        self.bind("v", kind, &value);
    }

    pub fn assignment(&mut self) -> Option<()> {
        let place = self.place(Access::Write)?.text;
        self.assign_to(&place);
        Some(())
    }

    pub fn assign_to(&mut self, place: &str) {
        let statement = match self.random.below(12) {
            0..=2 => format!("{place} = {}", self.value()),
            3 => format!(
                "{place} = {} * {} + {}",
                atom(place),
                self.bounded(0),
                self.bounded(0)
            ),
            4..=6 => compound(place, "+=", &self.value()),
            7 | 8 => compound(place, "-=", &self.value()),
            9 if !self.long => compound(place, "*=", &self.value()),
            10 if !self.long => compound(place, "/=", &self.positive(0)),
            11 if self.random.percent(40) => format!("{place} = {}", self.constant()),
            _ => compound(place, "*=", &self.bounded(1)),
        };
        emit!(self, "{statement};");
    }

    /// Makes `target` depend on `term`, which may have effects, and keeps it bounded.
    pub fn absorb(&mut self, target: &str, term: &str) {
        let name = self.fresh("term");
        emit!(
            self,
            "let {name}: f64 = {term}; {};",
            compound(target, "+=", &format!("{name}.sin()"))
        );
    }

    /// The elements of an array.
    pub fn elements(&mut self, count: usize, is_constant: bool) -> String {
        let element = |_| {
            if is_constant {
                self.constant()
            } else {
                self.leaf()
            }
        };
        (0..count).map(element).collect::<Vec<_>>().join(", ")
    }

    fn exchange(&mut self) -> Option<()> {
        let first = self.place(Access::Write)?;
        let second = self.without(&first.root, |g| g.place(Access::Write))?.text;
        let (root, first) = (first.root, first.text);
        match self.random.below(5) {
            0 => emit!(self, "std::mem::swap(&mut {first}, &mut {second});"),
            1 => {
                let value = self.without(&root, Self::value);
                emit!(self, "{second} = std::mem::replace(&mut {first}, {value});");
            }
            2 => emit!(
                self,
                "{};",
                compound(&second, "+=", &format!("std::mem::take(&mut {first})"))
            ),
            3 => emit!(self, "({first}, {second}) = ({}, {first});", self.value()),
            // The left operand is read before the block overwrites it.
            _ => emit!(
                self,
                "{second} = {first} * {{ {first} = {}; {first} }};",
                self.bounded(1)
            ),
        }
        Some(())
    }

    fn sequence_update(&mut self) -> Option<()> {
        let sequence = self.sequence(Access::Write)?;
        let (text, length) = (&sequence.text, sequence.length);
        let update = self.without(&sequence.root, |g| {
            Some(match g.random.below(9) {
                0 => format!("{text}.reverse()"),
                1 => format!("{text}.rotate_left(1)"),
                2 => format!("{text}[1..].fill({})", g.value()),
                3 => format!("{text}.sort_by(|a, b| a.total_cmp(b))"),
                4 => format!(
                    "{text}[..2].copy_from_slice(&{}[..2])",
                    g.sequence(Access::Read)?.text
                ),
                5 => format!(
                    "{text}.iter_mut().for_each(|e| {})",
                    compound("*e", "*=", &g.bounded(0))
                ),
                _ => format!("{text}.swap({}, {})", g.index(length), g.index(length)),
            })
        })?;
        emit!(self, "{update};");
        Some(())
    }

    fn vec_update(&mut self) -> Option<()> {
        let v = self.variable(Access::Write, |kind| kind == Kind::Vec)?.name;
        match self.random.below(9) {
            0..=3 => {
                let (target, removal) = if self.dares() {
                    (
                        self.place(Access::Write)?.text,
                        self.random
                            .pick(&["pop().unwrap()", "remove(1)", "swap_remove(0)"]),
                    )
                } else {
                    (
                        self.without(&v, |g| g.place(Access::Write))?.text,
                        self.random.pick(&["pop().unwrap()", "remove(1)"]),
                    )
                };
                let update = compound(&target, "-=", &format!("{v}.{removal}"));
                emit!(self, "{v}.push({});", self.value());
                if self.random.percent(50) {
                    self.assignment();
                }
                emit!(self, "{update};");
            }
            4 => emit!(
                self,
                "{v}.insert({}, {});",
                self.index(VEC_FLOOR),
                self.value()
            ),
            5 => emit!(self, "{v}.truncate({VEC_FLOOR});"),
            6 => emit!(self, "{v}.extend([{}, {}]);", self.leaf(), self.value()),
            _ => emit!(self, "{v}.push({});", self.value()),
        }
        Some(())
    }

    fn aggregate_update(&mut self) -> Option<()> {
        let is_aggregate =
            |kind| matches!(kind, Kind::Pair | Kind::Option | Kind::Body | Kind::Grid);
        let variable = self.variable(Access::Write, is_aggregate)?;
        let name = format!(
            "{}{}",
            if variable.is_reference { "*" } else { "" },
            variable.name
        );
        let value = self.value();
        match (variable.kind, self.random.percent(60)) {
            (Kind::Pair, _) => emit!(self, "{name} = ({name}.1, {value});"),
            (Kind::Body, _) => emit!(self, "{name} = Body {{ mass: {value}, ..{name} }};"),
            (Kind::Option, true) => emit!(self, "{name} = Some({value});"),
            (Kind::Option, false) => {
                emit!(self, "{name} = {name}.take().filter(|t| *t > {value});")
            }
            (_, true) => emit!(self, "{name}.swap(0, 1);"),
            (_, false) => emit!(self, "{name}[0] = {name}[1].clone();"),
        }
        Some(())
    }
}
