//! A call through a `fn` pointer, as a choice among the annotated functions that it may point to.

use quote::{format_ident, quote};
use syn::{Expr, ExprCall, Ident, Result, parse_quote_spanned, spanned::Spanned};

use super::argument::Argument;
use crate::ir::{ArgValue, Ty};
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::refusal::refuse;
use crate::neighbours::{self, Pointee};

impl Lower<'_> {
    /// `None` if the crate's files show no one type that the pointer could have.
    pub fn call_through_pointer(
        &mut self,
        call: &ExprCall,
        expected: &Ty,
    ) -> Result<Option<Value>> {
        let (span, pointer, args) = (call.func.span(), &call.func, &call.args);
        let mut known = neighbours::pointees(args.len(), self.body, span);
        known.retain(|it| self.may_take(it, call));
        let mut likeliest = known
            .iter()
            .filter(|it| it.is_near || known.iter().all(|it| !it.is_near));
        let Some(ty) = (likeliest.next().map(|it| it.pointer.clone()))
            .filter(|ty| likeliest.all(|it| it.pointer == *ty))
        else {
            return Ok(None);
        };
        known.retain(|it| it.pointer == ty);
        let paths = Vec::from_iter(known.iter().map(|it| &it.path));
        let last = paths.len() - 1;
        let cases = (0..last).map(|case| quote!(#case)).chain([quote!(_)]);
        let choice = parse_quote_spanned! {span=>
            match __rt::detach(__rt::confirm::position_of((#pointer).clone(), [#(#paths),*])) {
                #(#cases => #paths(#args),)*
            }
        };
        self.expecting(&choice, expected).map(Some)
    }

    fn may_take(&self, function: &Pointee, call: &ExprCall) -> bool {
        function.inputs.iter().zip(&call.args).all(|(input, arg)| {
            let (wanted, given) = (self.ty(input), self.infer(arg));
            let [wanted, given] = [&wanted, &given].map(Ty::peeled);
            wanted.is_unknown()
                || given.is_unknown()
                || std::mem::discriminant(wanted) == std::mem::discriminant(given)
        })
    }

    /// Like `arguments`, for a callee that may have parameters which are pointers.
    pub fn arguments_of(
        &mut self,
        callee: &Ident,
        receiver: Option<(&Expr, Value)>,
        exprs: &[&Expr],
    ) -> Result<Vec<Argument>> {
        if let Some(closure) = exprs.iter().find(|it| self.is_callable(it))
            && neighbours::takes_closures_as_trait(callee)
        {
            let way_out = "take it as an `impl Fn` parameter, or implement the trait for a struct";
            return Err(refuse(
                closure,
                "through a closure that is passed as a trait of yours",
                way_out,
            ));
        }
        self.arguments_with(receiver, exprs, &neighbours::pointer_parameters(callee))
    }

    /// A sibling takes a closure in the place of a pointer, so it gets one that calls the pointer.
    pub(super) fn pointer_argument(&mut self, expr: &Expr, arity: usize) -> Result<Argument> {
        let (span, pointer) = (expr.span(), self.discard_derivative(expr)?);
        let (name, pointer) = (
            self.ir.names.temporary("function", span),
            self.ir.keep(pointer),
        );
        let code = pointer.code.clone();
        let mut argument = self.in_scope(self.scope.clone(), |this| {
            let pointer = Value {
                fresh: false,
                ..pointer
            };
            this.bind_let(&syn::parse_quote!(#name), pointer, Vec::new())?;
            let names = Vec::from_iter((0..arity).map(|at| format_ident!("__x{at}", span = span)));
            let closure = parse_quote_spanned!(span=> |#(#names),*| #name(#(#names),*));
            this.callable_argument(&closure, None)
        })?;
        if let ArgValue::Callable { plain, .. } = &mut argument.arg.value {
            *plain = code;
        }
        Ok(argument)
    }
}
