//! What the type of a constant may be, where it is not written. A guess is compared with the real type before it is used.

use autodiff_source::visit::{self, Visit};
use quote::ToTokens;
use syn::{Expr, Item, ReturnType, Stmt};

use super::body::{Body, Statement, Variable, name_of};
use crate::among;
use crate::ir::Scalar;
use crate::source::{self, Definition, Namespace, names_of, words};

/// The likeliest first. `float` is the function's type of number.
pub fn types(body: &Body, variable: &Variable, users: &[Statement], float: &str) -> Vec<String> {
    let value = variable
        .statement
        .and_then(|at| match body.statements[at].code {
            Stmt::Local(local) => Some(&*local.init.as_ref()?.expr),
            _ => None,
        });
    let is_moved = users
        .iter()
        .any(|own| own.facts.moves.contains(&variable.name));
    if let Some(returned) = value.and_then(|value| returned_type(body, value, is_moved)) {
        return vec![returned];
    }
    let mut uses = Uses {
        name: &variable.name,
        is_sequence: false,
        is_count: false,
    };
    users.iter().for_each(|own| uses.visit_stmt(own.code));
    let borrow = if value.is_some_and(is_borrow) {
        "&"
    } else {
        ""
    };
    let numbers = match uses.is_count {
        true => ["usize", float],
        false => [float, "usize"],
    };
    let whole = |number| match uses.is_sequence {
        true => format!("{borrow}Vec<{number}>"),
        false => format!("{borrow}{number}"),
    };
    numbers.map(whole).to_vec()
}

fn is_borrow(value: &Expr) -> bool {
    match value {
        Expr::Reference(_) => true,
        Expr::Try(attempt) => is_borrow(&attempt.expr),
        Expr::MethodCall(call) => match call.method.to_string() {
            name if among(&name, "unwrap expect unwrap_or ok_or ok_or_else") => {
                is_borrow(&call.receiver)
            }
            name => name == "get" && !call.args.is_empty(),
        },
        _ => false,
    }
}

/// Of a call to one of the crate's functions. What `is_moved` must have no destructor.
fn returned_type(body: &Body, value: &Expr, is_moved: bool) -> Option<String> {
    let Expr::Call(syn::ExprCall { func, .. }) = value else {
        return None;
    };
    let Expr::Path(callee) = &**func else {
        return None;
    };
    let names = names_of(&callee.path);
    let returned = source::with_function(&body.function.sig.ident, |source, caller| {
        Ok(
            match source.resolve(caller.module, &names, Namespace::Values) {
                Ok(Some(Definition::Item(entry)))
                    if let Some(Item::Fn(function)) = source.item(entry)
                        && function.sig.generics.params.is_empty()
                        && let ReturnType::Type(_, ty) = &function.sig.output =>
                {
                    let is_of_std = |word: &String| word == "Vec" || Scalar::named(word).is_some();
                    let ty = source::untagged(ty.to_token_stream());
                    let is_at_hand = entry.module == caller.module && !is_moved
                        || words(ty.clone()).iter().all(is_of_std);
                    is_at_hand.then(|| ty.to_string())
                }
                _ => None,
            },
        )
    });
    returned
        .ok()?
        .filter(|ty| syn::parse_str(ty).is_ok_and(|ty| body.can_name(&ty)))
}

struct Uses<'n> {
    name: &'n str,
    is_sequence: bool,
    is_count: bool,
}

impl Visit<'_> for Uses<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let is_it = |expr: &Expr| match expr {
            Expr::Reference(borrow) => name_of(&borrow.expr).as_deref() == Some(self.name),
            other => name_of(other).as_deref() == Some(self.name),
        };
        let (is_sequence, is_count) = match expr {
            Expr::Index(index) => (is_it(&index.expr), is_it(&index.index)),
            Expr::ForLoop(repeat) => (is_it(&repeat.expr), false),
            Expr::MethodCall(call) if call.method == "zip" => (call.args.iter().any(is_it), false),
            Expr::MethodCall(call) => (
                is_it(&call.receiver)
                    && among(
                        &call.method.to_string(),
                        "iter into_iter len windows chunks",
                    ),
                false,
            ),
            Expr::Cast(cast) => (false, is_it(&cast.expr)),
            Expr::Range(range) => (false, range.end.as_deref().is_some_and(is_it)),
            _ => (false, false),
        };
        self.is_sequence |= is_sequence;
        self.is_count |= is_count;
        visit::visit_expr(self, expr);
    }
}
