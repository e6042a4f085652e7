//! Iterators that several functions advance, through a `&mut`.
//!
//! Such a one is a value and no [`Stream`]. Its shadow is that of the items that are left, so each
//! item is drawn by a call that takes it off both.

use autodiff_source::visit::{self, Visit};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident, PatIdent, Result, UnOp, parse_quote_spanned};

use crate::ir::{FlowKind, Ty};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Stream, initial_value};
use crate::lower::model::value::Value;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{bare, variable_name};
use crate::lower::syntax::paths::name_of;
use crate::neighbours;
use crate::words::identifiers;

/// What `&mut items`, `&mut *items` or `items.by_ref()` borrows.
fn lender(expr: &Expr) -> Option<&Expr> {
    match bare(expr) {
        Expr::Reference(borrow) if borrow.mutability.is_some() => match bare(&borrow.expr) {
            Expr::Unary(target) if matches!(target.op, UnOp::Deref(_)) => Some(&target.expr),
            other => Some(other),
        },
        Expr::MethodCall(call) if call.method == "by_ref" => Some(&call.receiver),
        _ => None,
    }
}

/// Whether `body` lends `name` to a function of the crate's.
pub fn is_lent(name: &Ident, body: &syn::Block) -> bool {
    struct Find<'a>(&'a Ident, bool);
    impl Visit<'_> for Find<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Call(syn::ExprCall { args, .. })
            | Expr::MethodCall(ExprMethodCall { args, .. }) = expr
            {
                let lends = |arg| lender(arg).and_then(variable_name) == Some(self.0);
                self.1 |= args.iter().any(lends)
                    && name_of(expr).is_some_and(neighbours::takes_exclusive_iterator);
            }
            visit::visit_expr(self, expr);
        }
    }
    let mut find = Find(name, false);
    find.visit_block(body);
    find.1
}

/// Whether `body` names `name` outside all that may run twice.
fn is_named_outside_loops(name: &Ident, body: &syn::Block) -> bool {
    struct Find<'a>(&'a Ident, bool);
    impl Visit<'_> for Find<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::ForLoop(repeat) => self.visit_expr(&repeat.expr),
                Expr::Loop(_) | Expr::While(_) | Expr::Closure(_) => {}
                _ if variable_name(expr) == Some(self.0) => self.1 = true,
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut find = Find(name, false);
    find.visit_block(body);
    find.1
}

impl Lower<'_> {
    /// Whether `expr` borrows a local variable that has no other use, and so nothing can tell how far it advances.
    pub fn is_last_loan(&self, expr: &Expr) -> bool {
        let Some(name) = lender(expr).and_then(variable_name) else {
            return false;
        };
        let words = || identifiers(self.body.to_token_stream());
        self.scope.variable(name).is_some_and(|variable| {
            variable.value.ty == Ty::Unknown
                && !variable.is_borrow()
                && initial_value(self.body, &variable.site).is_some()
                && words().iter().filter(|it| *it == name).count() == 2
                && is_named_outside_loops(name, self.body)
        })
    }

    /// The name of such an iterator, if `expr` is one or borrows one.
    pub fn drawn_variable<'e>(&self, expr: &'e Expr) -> Option<&'e Ident> {
        let name = variable_name(lender(expr).unwrap_or(expr))?;
        let variable = self.scope.variable(name)?;
        self.marks.has(Mark::Drawn, variable.var).then_some(name)
    }

    /// `let mut name = stream;`
    pub fn bind_drawn(&mut self, binder: &PatIdent, stream: Stream) -> Result<()> {
        let (name, span) = (&binder.ident, binder.ident.span());
        let stream = self.with_exact_length(stream, self.possible_takers())?;
        let items = self.collect_ahead(&stream)?;
        let (code, is_active) = (&items.code, items.is_active());
        let code = match is_active {
            true => quote_spanned!(span=> __rt::Drawn::new(#code)),
            false => quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#code)),
        };
        let value = self.ir.derived(code, Ty::Unknown, items, FlowKind::Move);
        self.bind_let(&syn::Pat::Ident(binder.clone()), value, Vec::new())?;
        let var = self.scope.variable(name).map(|it| it.var);
        self.marks[Mark::Drawn].extend(var.filter(|_| is_active));
        Ok(())
    }

    /// `name.next()`
    pub fn draw(&mut self, call: &ExprMethodCall) -> Result<Value> {
        let name = self.drawn_variable(&call.receiver);
        let item = self.expr(&parse_quote_spanned!(call.method.span()=> #name.draw_item()))?;
        let ty = Ty::Unknown.optional();
        Ok(Value { ty, ..item })
    }

    pub fn drawn_stream(&mut self, name: &Ident) -> Result<Stream> {
        self.stream(&parse_quote_spanned!(name.span()=> (0usize..).map_while(|_| #name.next())))
    }

    /// Lowers an argument. One that is such an iterator is lent, or else given away as an ordinary one.
    pub fn drawn_argument(&mut self, expr: &Expr) -> Result<Value> {
        let Some(name) = self.drawn_variable(expr) else {
            return self.expr(expr);
        };
        let is_borrow = self.scope.variable(name).is_some_and(|it| it.is_borrow());
        let span = name.span();
        match (is_borrow, lender(expr)) {
            (true, _) if !matches!(bare(expr), Expr::MethodCall(_)) => self.expr(expr),
            (true, _) => self.expr(&parse_quote_spanned!(span=> &mut *#name)),
            (false, Some(_)) => self.expr(&parse_quote_spanned!(span=> &mut #name)),
            (false, None) => {
                let items = self.expr(expr)?;
                let code = &items.code;
                let code = quote_spanned!(span=> __rt::Drawn::rest(#code));
                Ok(self.ir.derived(code, Ty::Unknown, items, FlowKind::Move))
            }
        }
    }
}
