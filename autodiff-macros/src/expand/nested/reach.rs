//! What changes in a body when one more parameter is differentiated.

use std::collections::BTreeSet;

use autodiff_source::visit::{self, Visit};
use syn::{Block, Expr, Ident, Type};

use crate::ir::{Callee, Locator, Program, Stmt};
use crate::known::is_float_method;
use crate::signature::{Param, types};

/// The places where a body's derivative depends on what a callee or a type provides.
#[derive(Default, PartialEq)]
pub struct Reach {
    /// The methods and associated functions that need a sibling.
    methods: BTreeSet<String>,
    /// How many differentiated arguments are passed to functions and methods.
    arguments: usize,
    /// How many indices are tuples or arrays, which only a user's `Index` impl takes.
    compound_indices: usize,
}

impl Reach {
    pub fn of(program: &Program) -> Self {
        let mut reach = Self::default();
        program
            .function
            .body
            .walk_with_closures(&mut |stmt| match stmt {
                Stmt::Call(call) => {
                    let name = match &call.callee {
                        Callee::Method { name, .. } if is_float_method(name) || name == "len" => {
                            return;
                        }
                        Callee::Operator(_) | Callee::Closure(..) => return,
                        Callee::Method { name, .. } => Some(name),
                        Callee::Associated(path) => {
                            path.path.segments.last().map(|last| &last.ident)
                        }
                        Callee::Function(_) => None,
                    };
                    reach.methods.extend(name.map(Ident::to_string));
                    reach.arguments += call.args.iter().filter(|arg| arg.shadow.is_some()).count();
                }
                Stmt::Locate(locate) => {
                    if let Locator::Index { index, .. } = &locate.by {
                        let index = syn::parse2(index.clone());
                        reach.compound_indices +=
                            usize::from(matches!(index, Ok(Expr::Tuple(_) | Expr::Array(_))));
                    }
                }
                _ => {}
            });
        reach
    }

    /// Whether a body that compiles with `narrow` can be expected to compile with this reach, that
    /// of also differentiating `param`.
    pub fn is_safe_after(&self, narrow: &Self, param: &Param, body: &Block) -> bool {
        self.methods == narrow.methods
            && self.compound_indices == narrow.compound_indices
            && !(is_opaque(&param.ty) && narrow.treats_as_collection(&param.name, body))
    }

    /// Whether the extra derivative goes to a callee, which may not take it.
    pub fn passes_more_than(&self, narrow: &Self) -> bool {
        self.arguments > narrow.arguments
    }

    /// Whether `body` indexes the variable `name`, loops over it, or calls a method on it that is
    /// not known to have a sibling.
    fn treats_as_collection(&self, name: &Ident, body: &Block) -> bool {
        struct Finder<'a> {
            name: &'a Ident,
            methods: &'a BTreeSet<String>,
            found: bool,
        }
        impl Visit<'_> for Finder<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                let operand = match expr {
                    Expr::Index(index) => Some(&*index.expr),
                    Expr::ForLoop(repeat) => Some(&*repeat.expr),
                    Expr::MethodCall(call)
                        if !self.methods.contains(&call.method.to_string())
                            && !is_float_method(&call.method) =>
                    {
                        Some(&*call.receiver)
                    }
                    _ => None,
                };
                let operand = match operand {
                    Some(Expr::Reference(borrow)) => Some(&*borrow.expr),
                    other => other,
                };
                self.found |=
                    matches!(operand, Some(Expr::Path(path)) if path.path.is_ident(self.name));
                visit::visit_expr(self, expr);
            }
        }
        let mut finder = Finder {
            name,
            methods: &self.methods,
            found: false,
        };
        finder.visit_block(body);
        finder.found
    }
}

/// A type that may be a map, or another crate's matrix.
fn is_opaque(ty: &Type) -> bool {
    let ty = types::referent(ty);
    matches!(ty, Type::Path(_)) && !types::is_named(ty, &["f32", "f64", "Vec", "Option"])
}
