//! Annotated functions, written when a call first needs them, and the calls to them.

use super::Generator;
use super::scope::{Access, Function, Kind, Variable};
use super::text::{ATTRIBUTE, atom};

const MAX_CALL_DEPTH: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Helper {
    /// Reads two slices, which may be the same one.
    Reader,
    Recursive,
    HigherOrder,
    /// Returns one of two mutable references.
    Larger,
    /// Takes `&mut` of this kind; a method if that is `Body`.
    Mutator {
        of: Kind,
        returns_value: bool,
    },
}

impl Generator<'_> {
    pub fn pure_call(&mut self) -> Option<String> {
        self.may_call()?;
        let k = self.leaf();
        Some(match self.random.below(4) {
            0 => format!(
                "{}({k}, {})",
                self.helper(Helper::Recursive),
                self.random.between(1, 3)
            ),
            1 => {
                let t = self.fresh("t");
                let body = self.closure_body(&[&t]);
                format!("{}(|{t}| {body}, {k})", self.helper(Helper::HigherOrder))
            }
            _ => {
                let (a, b) = (self.sequence(Access::Read)?, self.sequence(Access::Read)?);
                format!(
                    "{}({}, {}, {k})",
                    self.helper(Helper::Reader),
                    a.lend("&"),
                    b.lend("&")
                )
            }
        })
    }

    pub fn mutating_call(&mut self) -> Option<()> {
        self.may_call()?;
        let (of, root, argument) = self.mutable_argument()?;
        let returns_value = self.random.percent(50);
        let name = self.helper(Helper::Mutator { of, returns_value });
        let k = self.without(&root, Self::leaf);
        let call = match of {
            Kind::Body => format!("{root}.{name}({k})"),
            _ => format!("{name}({argument}, {k})"),
        };
        match self.place(Access::Write) {
            // The factor is read before the call, which may overwrite it.
            Some(target) if returns_value => {
                emit!(
                    self,
                    "{} = ({} * {call}).sin();",
                    target.text,
                    atom(&self.leaf())
                );
            }
            _ => emit!(self, "{call};"),
        }
        Some(())
    }

    pub fn may_call(&self) -> Option<()> {
        (self.function.call_depth < MAX_CALL_DEPTH).then_some(())
    }

    /// The kind, root and text of something to lend mutably.
    fn mutable_argument(&mut self) -> Option<(Kind, String, String)> {
        match self.random.below(3) {
            0 => {
                let place = self.place(Access::Write)?;
                Some((Kind::Scalar, place.root, format!("&mut {}", place.text)))
            }
            1 => {
                let sequence = self.sequence(Access::Write)?;
                Some((
                    Kind::Slice(2),
                    sequence.root.clone(),
                    sequence.lend("&mut "),
                ))
            }
            _ => {
                let whole =
                    self.variable(Access::Write, |k| matches!(k, Kind::Vec | Kind::Body))?;
                Some((whole.kind, whole.name.clone(), whole.lend("&mut ")))
            }
        }
    }

    /// The name of a helper of this shape. Only finished ones are reused, so calls form no cycle.
    pub fn helper(&mut self, shape: Helper) -> String {
        if let Some((_, name)) = self.helpers.iter().find(|(other, _)| *other == shape) {
            return name.clone();
        }
        let name = self.fresh("helper");
        let callee = Function {
            returns_value: !matches!(
                shape,
                Helper::Mutator {
                    returns_value: false,
                    ..
                }
            ),
            call_depth: self.function.call_depth + 1,
            variables: vec![Variable::shared("k", Kind::Scalar)],
            ..Function::default()
        };
        let caller = std::mem::replace(&mut self.function, callee);
        self.define(shape, &name);
        let mut callee = std::mem::replace(&mut self.function, caller);
        if self.random.percent(50) {
            self.move_to_module(&mut callee.lines, &name);
        }
        self.items.push(callee.lines);
        self.helpers.push((shape, name.clone()));
        name
    }

    fn define(&mut self, shape: Helper, name: &str) {
        match shape {
            Helper::Reader => {
                emit!(
                    self,
                    "{ATTRIBUTE}fn {name}(p: &[f64], q: &[f64], k: f64) -> f64 {{"
                );
                self.declare(Variable::shared("p", Kind::Slice(2)).behind_reference());
                self.declare(Variable::shared("q", Kind::Slice(2)).behind_reference());
                emit!(self, "p[0] * q[1] + {}", self.operand(1));
            }
            Helper::Recursive => {
                emit!(self, "{ATTRIBUTE}fn {name}(k: f64, n: usize) -> f64 {{");
                let (base, next) = (self.expression(1), self.bounded(0));
                emit!(
                    self,
                    "if n == 0 {{ {base} }} else {{ k * {name}({next}, n - 1) }}"
                );
            }
            Helper::HigherOrder => {
                emit!(
                    self,
                    "{ATTRIBUTE}fn {name}(g: impl Fn(f64) -> f64, k: f64) -> f64 {{"
                );
                self.declare(Variable::shared("g", Kind::Closure));
                emit!(self, "g(k) * g({})", self.bounded(1));
            }
            Helper::Larger => {
                let signature = "<'a>(p: &'a mut f64, q: &'a mut f64) -> &'a mut f64";
                emit!(self, "{ATTRIBUTE}fn {name}{signature} {{");
                emit!(self, "if *p > *q {{ p }} else {{ q }}");
            }
            Helper::Mutator { of, .. } => self.define_mutator(name, of),
        }
        emit!(self, "}}");
    }

    fn define_mutator(&mut self, name: &str, of: Kind) {
        let result = if self.function.returns_value {
            " -> f64"
        } else {
            ""
        };
        let (variable, parameter) = match of {
            Kind::Body => ("self", "&mut self"),
            Kind::Scalar => ("out", "out: &mut f64"),
            Kind::Vec => ("out", "out: &mut Vec<f64>"),
            _ => ("out", "out: &mut [f64]"),
        };
        let header = format!("fn {name}({parameter}, k: f64){result} {{");
        if of == Kind::Body {
            emit!(self, "{ATTRIBUTE}impl Body {{");
            emit!(self, "{header}");
        } else {
            emit!(self, "{ATTRIBUTE}{header}");
        }
        self.declare(Variable::mutable(variable, of).behind_reference());
        self.body([]);
        if self.function.returns_value {
            emit!(self, "{}", self.expression(1));
        }
        if of == Kind::Body {
            emit!(self, "}}");
        }
    }
}
