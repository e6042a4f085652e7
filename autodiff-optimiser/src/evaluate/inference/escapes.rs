//! The evaluator joins the types of values that meet, but rustc joins those of signatures, with or without
//! a value. So a type *escapes* with any value that is handed over, unless the receiver is known to hide nothing.

use syn::{Expr, ExprMethodCall};

use crate::among;
use crate::evaluate::Evaluator;
use crate::evaluate::model::types::Shape;
use crate::evaluate::model::value::{Callee, Value};
use crate::ir::{Scalar, Var};
use crate::source::ModuleId;

/// The methods of std that show their receiver's items to a closure at most.
const CONSUMERS: &str = "map for_each any all position count len is_empty";
/// Those that pass them on, each with the type that it had.
const ADAPTERS: &str =
    "iter iter_mut into_iter copied cloned rev step_by take skip enumerate zip filter";

/// Of the function, if it stands for a loop, a range or one of std's macros.
pub fn desugared_name(call: &syn::ExprCall) -> Option<String> {
    const WRITTEN: &str = "__for __forever __Range __Closed __Endless __Prefix __filled __listed __require __fail __format __print";
    let Expr::Path(own) = &*call.func else {
        return None;
    };
    Some(own.path.get_ident()?.to_string()).filter(|name| among(name, WRITTEN))
}

impl<'a> Evaluator<'a> {
    pub fn note_escape(&mut self, value: &Value<'a>) {
        let ty = self.type_of(value);
        self.pending.escaped_types.push(ty);
    }

    /// For `[element; count]`, which keeps no trace of an element that it never holds.
    pub fn note_repeated(&mut self, element: &Value<'a>, count: Var) {
        if self.tables.whole(count) == Some(0) {
            self.note_escape(element);
        }
    }

    /// Says that the items of `source`, which is evaluated next, go nowhere but into a closure.
    pub fn expect_consumed(&mut self, source: &Expr) {
        self.mode.consumed = match source {
            Expr::MethodCall(call) => Some(call),
            _ => None,
        };
    }

    /// Whether a call, if it is std's, joins no types unseen. It must be asked before the receiver is evaluated.
    pub fn hides_nothing(&mut self, call: &ExprMethodCall, name: &str) -> bool {
        let is_consumed = self.mode.consumed.take() == Some(call);
        // Only a closure that is written in place is noticed if it never runs.
        let shows_its_code = among(name, "step_by take skip zip")
            || call.args.iter().all(|own| matches!(own, Expr::Closure(_)));
        if shows_its_code && (among(name, CONSUMERS) || is_consumed && among(name, ADAPTERS)) {
            self.expect_consumed(&call.receiver);
            return true;
        }
        name == "clone" || among(name, "min max clamp") && !call.args.is_empty()
    }

    /// The written types of the user's own functions and structs answer for themselves.
    pub fn may_hide_types(&self, function: &Value<'a>) -> bool {
        let Value::Function(callee) = function else {
            return true;
        };
        match &**callee {
            Callee::Defined(own) | Callee::Instance(own, _) => {
                own.scope.module == ModuleId::LIBRARY
            }
            Callee::Struct(..) | Callee::Ruled(_) => false,
            // With one impl to choose from, as in `u8::from`, rustc would take its type.
            Callee::Conversion {
                to, is_optional, ..
            } => {
                !is_optional
                    && !matches!(self.types.shape(*to), Shape::Scalar(Scalar::Float("f64")))
            }
            _ => true,
        }
    }

    /// For a call that desugaring wrote.
    pub fn note_desugared(&mut self, name: &str, args: &[Value<'a>]) {
        match (name, args) {
            ("__filled", [element, Value::Scalar(count)]) => self.note_repeated(element, *count),
            ("__Range" | "__Closed", [start, end]) => {
                let (start, end) = (self.type_of(start), self.type_of(end));
                self.types
                    .join_numbers(start, end, &mut self.pending.escaped_types);
            }
            _ => {}
        }
    }
}
