//! Telling iterators from other values that have methods of the same names.

use syn::{Expr, ExprMethodCall};

use crate::ir::Ty;
use crate::known::{Fact, MapMethod};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, initial_value};
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::paths::{iterator_function, name_of};
use crate::neighbours;

fn is_adapter(name: &str) -> bool {
    Fact::SharedAdapter.holds_for(name) || Fact::Adapter.holds_for(name)
}

impl Lower<'_> {
    /// Whether `expr` is surely an iterator.
    pub fn is_stream(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Range(_) => true,
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                Fact::Source.holds_for(&name)
                    || matches!(
                        self.as_map_method(call),
                        Some(MapMethod::Entries(_) | MapMethod::Values(_))
                    )
                    || neighbours::returns_iterator(&call.method)
                    || Fact::Adapter.holds_for(&name)
                        && (self.may_be_stream(&call.receiver)
                            || self.suggests_iterator(&call.receiver)
                            || call.args.len() == 1
                                && self.is_callable(&call.args[0])
                                && name != "chain"
                            || name != "scan"
                                && name != "chain"
                                && !self.scope.is_active(&call.receiver))
                    || (Fact::SharedAdapter.holds_for(&name) || name == "clone")
                        && self.is_stream(&call.receiver)
            }
            Expr::Call(call) => {
                iterator_function(call).is_some()
                    || name_of(expr).is_some_and(neighbours::returns_iterator)
            }
            Expr::Reference(borrow) => borrow.mutability.is_some() && self.is_stream(&borrow.expr),
            other => {
                matches!(self.scope.binding_of(other), Some(Binding::Stream(_)))
                    || self.drawn_variable(other).is_some()
                    || matches!(self.infer(other).peeled(), Ty::Iterator(_))
            }
        }
    }

    /// Whether `expr` is an iterator, given that it is used as one.
    pub fn may_be_stream(&self, expr: &Expr) -> bool {
        self.is_stream(expr)
            || matches!(bare(expr), Expr::MethodCall(call) if is_adapter(&call.method.to_string()))
    }

    /// Whether `expr` is far more likely an iterator than a value with methods of the same names,
    /// as an array or a type of the user's is.
    pub fn suggests_iterator(&self, expr: &Expr) -> bool {
        let Expr::MethodCall(call) = bare(expr) else {
            return self.is_stream(expr);
        };
        let name = call.method.to_string();
        let follows_iterator = || self.suggests_iterator(&call.receiver);
        match name.as_str() {
            _ if self.is_stream(expr) || Fact::NamedAsIterator.holds_for(&name) => true,
            "map" | "flatten" | "clone" => follows_iterator(),
            "filter" => call.args.iter().any(|arg| self.is_callable(arg)),
            _ => Fact::SharedAdapter.holds_for(&name) || Fact::GivesIterator.holds_for(&name),
        }
    }

    /// Whether `expr` is a constant of a type that the crate implements `Iterator` for.
    fn is_own_constant_iterator(&self, expr: &Expr) -> bool {
        let made = match self.scope.variable_of(expr) {
            Some(variable) => initial_value(self.body, &variable.site),
            None => Some(expr),
        };
        made.is_some_and(|made| neighbours::makes_own_iterator(bare(made)))
            && !self.scope.is_active(expr)
    }

    pub fn follows_iterator(&self, call: &ExprMethodCall) -> bool {
        let (name, receiver) = (call.method.to_string(), bare(&call.receiver));
        if name == "collect" || self.is_stream(receiver) {
            return true;
        }
        if Fact::Consumer.holds_for(&name)
            && !neighbours::has_function(&call.method)
            && self.is_own_constant_iterator(receiver)
        {
            return true;
        }
        let Expr::MethodCall(inner) = receiver else {
            return false;
        };
        // `x.map(f).sum()` suits arrays too, so rustc is left to choose. It would finish each
        // `map` of an iterator before the next, which only a side effect could tell.
        if name == "sum" && call.turbofish.is_none() && !self.suggests_iterator(receiver) {
            let is_map =
                |expr: &Expr| matches!(expr, Expr::MethodCall(call) if call.method == "map");
            let earlier = bare(&inner.receiver);
            return is_map(receiver) && is_map(earlier) && !self.scope.only_observes(earlier);
        }
        let is_named = Fact::NamedAsIterator.holds_for(&inner.method);
        Fact::Consumer.holds_for(&name) && (is_named || self.may_be_stream(receiver))
    }
}
