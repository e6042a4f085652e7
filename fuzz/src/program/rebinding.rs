//! References that come to point elsewhere, or whose target only run time tells.

use super::Generator;
use super::scope::{Access, Kind, Sequence, Variable};
use super::text::compound;

impl Generator<'_> {
    pub fn rebinding(&mut self) -> Option<()> {
        self.scoped(|g| match g.random.below(9) {
            0 | 1 => g.traded_slices(),
            2 => g.traded_scalars(),
            3 | 4 => g.cursor(),
            5 | 6 => g.chosen_slice(),
            7 => g.chosen_mutable_slice(),
            _ => g.slice_as_an_array(),
        })
    }

    /// Borrows a sequence for the rest of the scope.
    fn borrowed(&mut self, access: Access) -> Option<Sequence> {
        let sequence = self.sequence(access)?;
        match access {
            Access::Read => self.freeze(&sequence.root),
            Access::Write => self.hide(&sequence.root),
        }
        Some(sequence)
    }

    fn trade(&mut self, a: &str, b: &str) {
        let swap = format!("std::mem::swap(&mut {a}, &mut {b});");
        if self.random.percent(30) {
            emit!(self, "if {} {{ {swap} }}", self.condition());
        } else {
            emit!(self, "{swap}");
        }
    }

    fn traded_slices(&mut self) -> Option<()> {
        self.dares().then_some(())?;
        let Sequence { text, length, .. } = self.borrowed(Access::Write)?;
        let [spare, old, new, j] = ["spare", "old", "new", "j"].map(|stem| self.fresh(stem));
        emit!(
            self,
            "let mut {spare}: Vec<f64> = vec![{}; {text}.len()];",
            self.constant()
        );
        emit!(
            self,
            "let (mut {old}, mut {new}) = (&mut {text}[..], &mut {spare}[..]);"
        );
        self.perhaps_in_a_loop(|g| {
            let factor = g.bounded(0);
            emit!(g, "for {j} in 0..{old}.len() {{ {new}[{j}] = {old}[{j}].sin() + {factor} * {old}[({j} + 1) % {length}].cos(); }}");
            g.trade(&old, &new);
        });
        self.body(
            [&old, &new]
                .map(|name| Variable::mutable(name, Kind::Slice(length)).behind_reference()),
        );
        self.absorb(&format!("{text}[0]"), &format!("{spare}[1]"));
        Some(())
    }

    fn traded_scalars(&mut self) -> Option<()> {
        self.dares().then_some(())?;
        let first = self.place(Access::Write)?;
        self.hide(&first.root);
        let second = self.place(Access::Write)?;
        self.hide(&second.root);
        let (a, b) = (self.fresh("r"), self.fresh("r"));
        emit!(
            self,
            "let (mut {a}, mut {b}) = (&mut {}, &mut {});",
            first.text,
            second.text
        );
        self.perhaps_in_a_loop(|g| {
            g.trade(&a, &b);
            g.absorb(&format!("*{a}"), &format!("*{b}"));
        });
        self.body([&a, &b].map(|name| Variable::mutable(name, Kind::Scalar).behind_reference()));
        Some(())
    }

    fn cursor(&mut self) -> Option<()> {
        let text = self.borrowed(Access::Read)?.text;
        let target = self.place(Access::Write)?.text;
        let [rest, head, tail] = ["rest", "head", "tail"].map(|stem| self.fresh(stem));
        emit!(self, "let mut {rest} = &{text}[..];");
        match self.random.below(4) {
            0 => emit!(
                self,
                "while let Some((&{head}, {tail})) = {rest}.split_first() {{"
            ),
            1 => emit!(
                self,
                "while let Some((&{head}, {tail})) = {rest}.split_last() {{"
            ),
            2 => {
                emit!(self, "while {rest}.len() >= 2 {{");
                emit!(
                    self,
                    "let ({head}, {tail}) = {rest}.split_at(2); let {head} = {head}[0] * {head}[1];"
                );
            }
            _ => {
                emit!(self, "while !{rest}.is_empty() {{");
                emit!(self, "let ({head}, {tail}) = ({rest}[0], &{rest}[1..]);");
            }
        }
        emit!(self, "{rest} = {tail};");
        self.absorb(
            &target,
            &format!("{head} * {rest}.first().map_or({head}, |t| t.cos())"),
        );
        if self.random.percent(50) {
            self.function.loops.push(None);
            self.body([Variable::shared(&head, Kind::Scalar)]);
            self.function.loops.pop();
        }
        emit!(self, "}}");
        Some(())
    }

    fn chosen_slice(&mut self) -> Option<()> {
        let (a, b) = (
            self.borrowed(Access::Read)?.text,
            self.borrowed(Access::Read)?.text,
        );
        let (a, b) = (format!("&{a}[..]"), format!("&{b}[{b}.len() - 2..]"));
        let target = self.place(Access::Write)?.text;
        let (view, other) = (self.fresh("view"), self.fresh("view"));
        let form = self.random.below(4);
        if form < 2 {
            emit!(self, "let (mut {view}, mut {other}) = ({a}, {b});");
        }
        self.perhaps_in_a_loop(|g| {
            let condition = g.condition();
            match form {
                0 => g.trade(&view, &other),
                1 => emit!(g, "if {condition} {{ {view} = {other}; }}"),
                2 => emit!(
                    g,
                    "let {view} = ({condition}).then_some({a}).unwrap_or({b});"
                ),
                _ => emit!(g, "let {view} = if {condition} {{ {a} }} else {{ {b} }};"),
            }
            g.absorb(&target, &format!("{view}[0] * {view}[{view}.len() - 1]"));
            if g.random.percent(40) {
                g.body([Variable::shared(&view, Kind::Slice(2)).behind_reference()]);
            }
        });
        Some(())
    }

    fn chosen_mutable_slice(&mut self) -> Option<()> {
        self.dares().then_some(())?;
        let (condition, view) = (self.condition(), self.fresh("view"));
        let a = self.borrowed(Access::Write)?.text;
        let b = self
            .borrowed(Access::Write)
            .map_or(format!("{a}[..2]"), |b| b.text + "[..]");
        emit!(
            self,
            "let {view} = if {condition} {{ &mut {a}[..] }} else {{ &mut {b} }};"
        );
        self.assign_to(&format!("{view}[1]"));
        self.body([Variable::mutable(&view, Kind::Slice(2)).behind_reference()]);
        Some(())
    }

    /// Only constants may pass `try_into` mutably.
    fn slice_as_an_array(&mut self) -> Option<()> {
        self.dares().then_some(())?;
        let target = self.place(Access::Write)?.text;
        let (all, part) = (self.fresh("weights"), self.fresh("part"));
        emit!(
            self,
            "let mut {all}: Vec<f64> = vec![{}];",
            self.elements(3, true)
        );
        self.perhaps_in_a_loop(|g| {
            emit!(
                g,
                "let {part}: &mut [f64; 2] = (&mut {all}[1..]).try_into().unwrap();"
            );
            emit!(
                g,
                "{};",
                compound(&format!("{part}[{}]", g.index(2)), "+=", &g.constant())
            );
        });
        let term = format!("{all}[1] * {} + {all}[2]", self.bounded(0));
        self.absorb(&target, &term);
        Some(())
    }
}
