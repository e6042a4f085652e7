//! Code in other modules: traits, generics, operators and plain functions, reached by every kind of path.

use super::Generator;
use super::scope::{Access, Function, Kind, Variable};
use super::text::{FLOAT, MARK, lifted};

impl Generator<'_> {
    /// Moves a free function or an impl into a module of its own, and imports it again.
    pub fn move_to_module(&mut self, lines: &mut [String], name: &str) {
        let module = self.fresh("part");
        let heading = usize::from(lines[0].contains("impl Body"));
        let import = match self.random.below(3) {
            _ if heading == 1 => String::new(),
            0 => format!("use {module}::{name};"),
            1 => format!("use self::{module}::*;"),
            _ => format!(
                "mod {module}_again {{ pub use super::{module}::{name} as it; }}\nuse {module}_again::it as {name};"
            ),
        };
        lines[heading] = lines[heading].replacen("fn ", "pub fn ", 1);
        lines[0].insert_str(0, &format!("mod {module} {{\nuse super::*;\n"));
        lines[lines.len() - 1] += &format!("\n}}\n{import}");
    }

    /// A module and one inside it give the same names other meanings.
    pub fn foreign_model(&mut self) -> Option<()> {
        let target = self.place(Access::Write)?.text;
        let [module, shape] = ["shapes", "Shape"].map(|stem| self.fresh(stem));
        let (outer, inner) = (
            self.model_items(&shape, true),
            self.model_items(&shape, false),
        );
        let provided = self.formula();
        self.define_once(&format!(
            "mod {module} {{\nuse super::*;\n\
             {MARK}pub trait {shape} {{ fn at(&self, t: f64) -> f64; fn twice(&self, t: f64) -> f64 {{ self.at(t) * self.at({provided}) }} }}\n\
             {MARK}pub fn apply<S: {shape}>(shape: &S, t: f64) -> f64 {{ shape.twice(t) - S::at(shape, t) * {} }}\n\
             {outer}\npub mod inner {{\nuse super::*;\n{inner}\n}}\n}}",
            lifted("SCALE")
        ));
        let home = format!("{module}{}", self.random.pick(&["", "::inner"]));
        let ty = match self.random.below(3) {
            0 => format!("{home}::Curve"),
            way => {
                let alias = self.fresh("Curve");
                self.define_once(&match way {
                    1 => format!("use {home}::Curve as {alias};"),
                    _ => format!("type {alias} = self::{home}::Curve;"),
                });
                alias
            }
        };
        let (object, argument, turn) = (self.fresh("curve"), self.leaf(), self.index(3));
        emit!(self, "let {object} = {ty}::new({}, {turn});", self.leaf());
        let term = match self.random.below(5) {
            0 => format!("{module}::apply(&{object}, {argument})"),
            1 => format!("{module}::{shape}::twice(&{object}, {argument})"),
            2 => format!("{module}::apply(&({object} * {argument}), {})", self.leaf()),
            way => {
                self.define_once(&format!("use {module}::{shape} as _;"));
                format!("{object}.{}({argument})", ["at", "twice"][way - 3])
            }
        };
        self.absorb(&target, &term);
        Some(())
    }

    /// What the inner module leaves out, it has from the outer one.
    fn model_items(&mut self, shape: &str, is_outer: bool) -> String {
        let [a, b, c, d] = [(); 4].map(|()| self.random.between(2, 30) as f64 / 10.0);
        let table = self.random.pick(&["const", "static"]);
        let data = [
            format!("const SCALE: {FLOAT} = {a:?};"),
            format!("{table} TABLE: [{FLOAT}; 3] = [{b:?}, {c:?}, {d:?}];"),
            format!("fn weight(k: usize) -> {FLOAT} {{ TABLE[k % 3] - SCALE }}"),
        ];
        let mut items: Vec<_> = data
            .into_iter()
            .filter(|_| is_outer || self.random.percent(50))
            .collect();
        let twice = match self.random.percent(40) {
            true => format!(
                "fn twice(&self, t: f64) -> f64 {{ self.v - {} }}",
                self.formula()
            ),
            false => String::new(),
        };
        items.extend([
            "#[derive(Clone, Copy«, Differentiable»)] pub struct Curve { v: f64 }".into(),
            format!("{MARK}impl Curve {{ pub fn new(v: f64, k: usize) -> Self {{ Self {{ v: v * {} }} }} }}", lifted("weight(k)")),
            format!("{MARK}impl {shape} for Curve {{ fn at(&self, t: f64) -> f64 {{ self.v.sin() * {} }} {twice} }}", self.formula()),
            format!(
                "{MARK}impl std::ops::Mul<f64> for Curve {{ type Output = Curve; fn mul(self, t: f64) -> Curve {{ Curve {{ v: self.v + {} }} }} }}",
                self.formula()
            ),
        ]);
        items.join("\n")
    }

    /// A bounded expression in `t` alone.
    fn formula(&mut self) -> String {
        let callee = Function {
            call_depth: self.function.call_depth + 1,
            variables: vec![Variable::shared("t", Kind::Scalar)],
            ..Function::default()
        };
        let caller = std::mem::replace(&mut self.function, callee);
        let formula = self.bounded(1);
        self.function = caller;
        formula
    }
}
