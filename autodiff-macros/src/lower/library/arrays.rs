//! The macros and idioms of `ndarray` and `nalgebra` that no sibling can describe.

use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprCall, ExprPath, Macro, Result, Token, spanned::Spanned};

use crate::foreign::HAS_ARRAYS;
use crate::ir::{Int, Step, Ty};
use crate::known::{ArrayFunction, ArrayMacro};
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::bare;
use crate::neighbours::{macro_name, own_macro};

/// Whether this looks like a call of a free function of `ndarray`.
pub fn is_array_function(name: &str, args: &[&Expr]) -> bool {
    let is_axis = |arg: &Expr| {
        matches!(bare(arg), Expr::Call(call)
        if matches!(&*call.func, Expr::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Axis")))
    };
    cfg!(feature = "ndarray")
        && match (ArrayFunction::named(name), args) {
            (Some(ArrayFunction::Vector | ArrayFunction::Matrix), [_]) => true,
            (Some(ArrayFunction::Join), [axis, _]) => is_axis(axis),
            _ => false,
        }
}

/// The contents of `matrix![a, b; c, d]`.
fn rows(input: ParseStream) -> Result<Vec<Vec<Expr>>> {
    let mut rows = Vec::new();
    while !input.is_empty() {
        let mut row = Vec::new();
        while !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            row.push(input.parse()?);
            input.parse::<Option<Token![,]>>()?;
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The elements of nested array literals, in the order written.
fn elements<'e>(nested: &'e mut Expr, found: &mut Vec<&'e mut Expr>) {
    match nested {
        Expr::Array(array) => array
            .elems
            .iter_mut()
            .for_each(|part| elements(part, found)),
        element => found.push(element),
    }
}

impl Lower<'_> {
    /// Lowers `call` if it is a macro of the array crates.
    pub fn array_macro(&mut self, expr: &Expr, call: &Macro) -> Result<Option<Value>> {
        let (path, span) = (&call.path, call.span());
        let Some(name) = path.segments.last().filter(|_| HAS_ARRAYS) else {
            return Ok(None);
        };
        let is_own = || macro_name(path).and_then(own_macro).is_some();
        Ok(Some(
            match ArrayMacro::named(&name.ident.to_string()).filter(|_| !is_own()) {
                Some(ArrayMacro::Ranges) => {
                    let ranges = self.observed(expr).code;
                    self.ir.evaluate(
                    quote_spanned!(span=> __rt::discrete(__rt::integrations::is_array(#ranges))),
                    Ty::Unknown,
                )
                }
                Some(ArrayMacro::Array) => {
                    let mut nested =
                        call.parse_body_with(Punctuated::<_, Token![,]>::parse_terminated)?;
                    let mut found = Vec::new();
                    nested
                        .iter_mut()
                        .for_each(|part| elements(part, &mut found));
                    let values = self.replace_operands(found)?;
                    let code = quote_spanned!(span=> __rt::integrations::is_array(#path![#nested]));
                    self.filled(code, values.into_iter().enumerate())
                }
                Some(ArrayMacro::Matrix) => {
                    let mut rows = call.parse_body_with(rows)?;
                    let (height, width) = (rows.len(), rows.first().map_or(0, Vec::len));
                    let values = self.replace_operands(rows.iter_mut().flatten().collect())?;
                    let rows = rows.iter().map(|row| quote!(#(#row),*));
                    let code =
                        quote_spanned!(span=> __rt::integrations::is_matrix(#path![#(#rows);*]));
                    let by_column =
                        (0..height).flat_map(|i| (0..width).map(move |j| i + j * height));
                    self.filled(code, by_column.zip(values))
                }
                None => return Ok(None),
            },
        ))
    }

    /// Evaluates the expressions, and leaves the code of its value in the place of each.
    fn replace_operands(&mut self, mut exprs: Vec<&mut Expr>) -> Result<Vec<Value>> {
        let values = self.operands(exprs.iter().map(|expr| &**expr))?;
        for (expr, value) in exprs.iter_mut().zip(&values) {
            **expr = Expr::Verbatim(value.code.clone());
        }
        Ok(values)
    }

    fn filled(
        &mut self,
        code: proc_macro2::TokenStream,
        elements: impl Iterator<Item = (usize, Value)>,
    ) -> Value {
        let at = |(position, element)| (vec![Step::Index(Int::Literal(position))], element);
        let parts: Vec<_> = elements.map(at).collect();
        self.ir.copy(Value::aggregate(code, Ty::Unknown, &parts))
    }

    /// An array of constants, whose sizes may have been read from a differentiated one.
    pub fn constant_array(
        &mut self,
        path: &ExprPath,
        sizes: &[&Expr],
        value: Option<&Expr>,
    ) -> Result<Value> {
        let (span, mut args) = (path.span(), Vec::new());
        for size in sizes {
            let size = self.discard_derivative(size)?.code;
            args.push(quote_spanned!(span=> __rt::discrete(#size)));
        }
        args.extend(value.map(|value| self.verbatim(value).code));
        Ok(self
            .ir
            .evaluate(quote_spanned!(span=> #path(#(#args),*)), Ty::Unknown))
    }

    /// A call of one of ndarray's functions, as one of the runtime's, which has siblings.
    pub fn array_function(&mut self, path: &ExprPath, call: &ExprCall) -> Result<Value> {
        let (span, args) = (call.span(), &call.args);
        let mut path = path.path.clone();
        let last = path.segments.last_mut().expect("a path has a segment");
        last.arguments = syn::PathArguments::None;
        let name = last.ident.clone();
        let types = match ArrayFunction::named(&name.to_string()) {
            Some(ArrayFunction::Vector) => quote!(u8),
            Some(ArrayFunction::Matrix) => quote!(u8, 0),
            _ => quote!(u8, __rt::integrations::ndarray::Ix1),
        };
        self.ir.emit_plain(quote_spanned!(span=>
            __rt::integrations::is_foreign(&#path::<#types>, &__rt::integrations::ndarray::#name::<#types>);));
        self.expr(
            &syn::parse_quote_spanned!(span=> __rt::integrations::ndarray::Functions::#name(#args)),
        )
    }
}
