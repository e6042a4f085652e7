//! Closures held in variables, and what they capture.

use super::Generator;
use super::helper::Helper;
use super::scope::{Access, Kind, Variable};
use super::text::compound;

impl Generator<'_> {
    pub fn closure(&mut self) -> Option<()> {
        self.scoped(|g| match g.random.below(8) {
            0 | 1 => g.reading_closure(),
            2 => g.mutating_closure(),
            3 => g.closure_of_a_slice(),
            4 => g.closure_before_a_namesake(),
            _ => g.closure_with_an_array(),
        })
    }

    fn reading_closure(&mut self) -> Option<()> {
        let (name, captured) = (self.fresh("g"), self.place(Access::Read)?);
        // A `move` closure keeps its own copy of a scalar, which stays free to change.
        let moves = captured.text == captured.root && self.random.percent(60);
        if !moves {
            self.freeze(&captured.root);
        }
        let target = self.place(Access::Write)?.text;
        let keyword = if moves { "move " } else { "" };
        emit!(
            self,
            "let {name} = {keyword}|t: f64| (t * {}).sin();",
            captured.text
        );
        self.body([Variable::shared(&name, Kind::Closure)]);
        emit!(
            self,
            "{};",
            compound(&target, "+=", &format!("{name}({})", self.leaf()))
        );
        Some(())
    }

    fn mutating_closure(&mut self) -> Option<()> {
        let (name, state) = (self.fresh("g"), self.place(Access::Write)?);
        self.hide(&state.root);
        let state = state.text;
        emit!(
            self,
            "let mut {name} = |t: f64| {{ {state} = ({state} + t).sin(); t * {state} }};"
        );
        emit!(self, "{name}({});", self.leaf());
        let call = format!("{name}({})", self.bounded(0));
        match self.place(Access::Write) {
            Some(target) => emit!(self, "{};", compound(&target.text, "-=", &call)),
            None => emit!(self, "{call};"),
        }
        Some(())
    }

    fn closure_of_a_slice(&mut self) -> Option<()> {
        self.may_call()?;
        let sequence = self.sequence(Access::Read)?;
        self.freeze(&sequence.root);
        let target = self.place(Access::Write)?.text;
        let (name, view) = (self.fresh("g"), self.fresh("view"));
        emit!(self, "let {view} = &{}[..];", sequence.text);
        let keyword = self.random.pick(&["", "move "]);
        emit!(
            self,
            "let {name} = {keyword}|t: f64| (t * {view}[0]).sin() + {view}[{view}.len() - 1];"
        );
        let call = format!(
            "{}({name}, {})",
            self.helper(Helper::HigherOrder),
            self.leaf()
        );
        self.absorb(&target, &call);
        Some(())
    }

    /// The closure keeps the variable that it saw, whatever takes the name later.
    fn closure_before_a_namesake(&mut self) -> Option<()> {
        let target = self.place(Access::Write)?.text;
        let (name, seen) = (self.fresh("g"), self.fresh("a"));
        emit!(self, "let {seen} = {};", self.leaf());
        emit!(self, "let {name} = |t: f64| t * {seen};");
        emit!(self, "let {seen} = {name}({});", self.bounded(0));
        self.absorb(&target, &format!("{name}({seen})"));
        Some(())
    }

    /// It changes an array, its own or the function's. One that owns its array may be copied.
    fn closure_with_an_array(&mut self) -> Option<()> {
        let target = self.place(Access::Write)?.text;
        let (name, state) = (self.fresh("g"), self.fresh("state"));
        let (moves, is_vec) = (self.random.percent(65), self.random.percent(25));
        let is_constant = self.random.percent(50);
        let elements = self.elements(2, is_constant);
        emit!(
            self,
            "let mut {state}{} = {}[{elements}];",
            if is_vec { ": Vec<f64>" } else { ": [f64; 2]" },
            if is_vec { "vec!" } else { "" }
        );
        let step = if is_constant && self.random.percent(70) {
            self.constant()
        } else {
            "t.sin()".into()
        };
        emit!(
            self,
            "let mut {name} = {}|i: usize, t: f64| {{ {}; t * {state}[i] - {state}[1 - i] }};",
            if moves { "move " } else { "" },
            compound(&format!("{state}[i]"), "+=", &step)
        );
        let mut callable = vec![name.clone()];
        let call = |g: &mut Self, name: &str| format!("{name}({}, {})", g.index(2), g.bounded(0));
        if self.random.percent(40) {
            emit!(self, "{};", call(self, &name));
        }
        if moves && !is_vec && self.random.percent(60) && self.dares() {
            let copy = self.fresh("g");
            emit!(self, "let mut {copy} = {name};");
            callable.push(copy);
        }
        self.perhaps_in_a_loop(|g| {
            let calls = [&callable[0], &callable[callable.len() - 1]].map(|name| call(g, name));
            g.absorb(&target, &calls.join(" - "));
        });
        if !(moves && is_vec) {
            self.absorb(&target, &format!("{state}[0] * {state}[1]"));
        }
        Some(())
    }
}
