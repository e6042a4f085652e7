//! Chains of rayon's that end in `sum`.
//!
//! Rayon's own iterator yields the plain items, each tagged with its position. All that touches a
//! derivative moves into one closure, from a tagged item to a term, which the runtime sums in parallel.

use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, Ident, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::Ty;
use crate::known::RayonMethod;
use crate::lower::context::{Context, Lower};
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{bare, given_type};
use crate::lower::syntax::refusal::refuse;

const WAY_OUT: &str =
    "use a sequential iterator here, or write one chain of the form `par_iter().map(..).sum()`";

/// Whether `call` is a link or the end of one of rayon's chains.
pub fn is_rayons(call: &ExprMethodCall) -> bool {
    begins_chain(&call.method) || as_link(&call.receiver).is_some()
}

/// Whether a function's path starts at the crate.
pub fn names_rayon(function: &Expr) -> bool {
    matches!(bare(function), Expr::Path(path)
        if path.path.segments.len() > 1 && path.path.segments[0].ident == "rayon")
}

fn begins_chain(method: &Ident) -> bool {
    RayonMethod::named(&method.to_string()).is_some_and(RayonMethod::begins_chain)
}

/// `expr`, if it is a parallel iterator.
fn as_link(expr: &Expr) -> Option<&ExprMethodCall> {
    let Expr::MethodCall(call) = bare(expr) else {
        return None;
    };
    let adapts = RayonMethod::named(&call.method.to_string()).is_some_and(RayonMethod::adapts);
    (begins_chain(&call.method) || adapts && as_link(&call.receiver).is_some()).then_some(call)
}

fn refuse_method(name: &Ident) -> syn::Error {
    refuse(name, &format!("through rayon's `{name}`"), WAY_OUT)
}

/// A chain up to some link.
struct Chain {
    /// An expression for rayon's iterator of tagged items.
    source: TokenStream,
    /// Takes a tagged item apart.
    pattern: TokenStream,
    /// Template code that rebuilds the user's item from the names in `pattern`.
    item: TokenStream,
}

/// The sequences and closures that the items are rebuilt from, and fresh names for the template.
#[derive(Default)]
struct Operands {
    bindings: Vec<(String, Binding)>,
    /// Statements that find where an item lies.
    positions: TokenStream,
    count: usize,
}

impl Operands {
    fn fresh(&mut self, stem: &str, span: Span) -> Ident {
        self.count += 1;
        format_ident!("{stem}{}", self.count, span = span)
    }

    fn add(&mut self, stem: &str, span: Span, binding: impl Into<Binding>) -> Ident {
        let name = self.fresh(stem, span);
        self.bindings.push((name.to_string(), binding.into()));
        name
    }
}

impl Lower<'_> {
    pub fn parallel_chain(&mut self, call: &ExprMethodCall, expected: &Ty) -> Result<Value> {
        let (name, whole) = (&call.method, Expr::MethodCall(call.clone()));
        if self.needs_only_lengths(&whole) {
            return Ok(self.plain(&whole));
        }
        let kind = RayonMethod::named(&name.to_string());
        if kind == Some(RayonMethod::Observer) && self.scope.only_observes(&whole) {
            return Ok(self.observed(&whole));
        }
        if name != "sum" {
            return Err(match as_link(&whole) {
                Some(_) if kind != Some(RayonMethod::OtherBeginning) => refuse(
                    name,
                    "into a parallel iterator that is stored or passed on",
                    "end the chain with `sum()` in the same expression",
                ),
                _ => refuse_method(name),
            });
        }
        let (span, mut operands) = (name.span(), Operands::default());
        let chain = self.chain(&call.receiver, &mut operands)?;
        if !cfg!(feature = "rayon") {
            return Err(refuse(
                name,
                "through a parallel sum",
                "enable the feature `rayon` of `differentiate`, or use a sequential iterator",
            ));
        }
        let (given, pattern, item) = (given_type(call), chain.pattern, chain.item);
        let turbofish = given.map(|ty| quote!(::<#ty>));
        let zero = quote_spanned!(span=> __rt::empty_sum #turbofish());
        let zero = operands.add("zero", span, Value::plain(zero, Ty::Unknown));
        let items = operands.add("items", span, Value::plain(chain.source, Ty::Unknown));
        let kept = operands.add("kept", span, self.kept_slices());
        let positions = &operands.positions;
        let code = quote_spanned!(span=> __rt::parallel::sum_of_terms(#zero, #items, #kept, |tagged| {
            let #pattern = __plain!(tagged);
            #positions
            #item
        }));
        let bindings = operands.bindings.iter();
        let bindings = bindings.map(|(name, to)| (&**name, to.clone()));
        let context = Context {
            is_parallel: true,
            ..self.context.clone()
        };
        let mut total = self.within(context, |this| this.template(code, bindings))?;
        let ty = given.map_or(expected.peeled().clone(), |ty| self.ty(ty));
        if let (Some(var), true) = (total.var, ty.is_float()) {
            self.ir.vars[var].ty = ty;
            total = self.ir.fresh_value(var, true);
        }
        Ok(total)
    }

    /// A closure that lists the function's slices of floats, which outlast every term's pullback.
    fn kept_slices(&self) -> Value {
        let parameters = self.marks[Mark::Parameter]
            .iter()
            .map(|&var| &self.ir.vars[var]);
        let names = parameters
            .filter(|var| matches!(&var.ty, Ty::Shared(floats) if floats.is_floats()))
            .map(|var| &var.name);
        Value::plain(quote!(|| [#(__rt::Kept::of(&#names[..])),*]), Ty::Unknown)
    }

    /// `rayon::join(..)` and the like.
    pub fn rayon_function(&mut self, call: &ExprCall) -> Result<Value> {
        let whole = Expr::Call(call.clone());
        if self.needs_only_lengths(&whole) {
            return Ok(self.plain(&whole));
        }
        let way_out =
            "make the calls one after another, or write them as `par_iter().map(..).sum()`";
        Err(refuse(&call.func, "into this function of rayon", way_out))
    }

    /// Whether `expr` is constant, but for the lengths of differentiated sequences.
    fn needs_only_lengths(&self, expr: &Expr) -> bool {
        struct WithoutLengths<'a>(&'a Lower<'a>);
        impl VisitMut for WithoutLengths<'_> {
            fn visit_expr_mut(&mut self, expr: &mut Expr) {
                match expr {
                    Expr::MethodCall(call)
                        if call.method == "len"
                            && matches!(*call.receiver, Expr::Path(_))
                            && self.0.infer(&call.receiver).is_sequence() =>
                    {
                        *expr = syn::parse_quote!(0);
                    }
                    _ => visit_mut::visit_expr_mut(self, expr),
                }
            }
        }
        let mut expr = expr.clone();
        WithoutLengths(self).visit_expr_mut(&mut expr);
        !self.scope.is_active(&expr)
    }

    /// Lowers anything that rayon can iterate over.
    fn chain(&mut self, expr: &Expr, operands: &mut Operands) -> Result<Chain> {
        let Some(call) = as_link(expr) else {
            return self.whole_source(expr, None, operands);
        };
        let (name, span, text) = (&call.method, call.method.span(), call.method.to_string());
        let indexed = quote_spanned!(span=> __rt::parallel::IndexedParallelIterator);
        let (kind, is_constant) = (RayonMethod::named(&text), self.needs_only_lengths(expr));
        Ok(
            match (text.as_str(), &call.args.iter().collect::<Vec<_>>()[..]) {
                ("into_par_iter", []) => self.whole_source(&call.receiver, Some(name), operands)?,
                _ if kind == Some(RayonMethod::Source) => self.borrowing_source(call, operands)?,
                ("map", [closure]) if !is_constant => {
                    let chain = self.chain(&call.receiver, operands)?;
                    let (f, item) = (operands.add("f", span, self.callable(closure)?), chain.item);
                    Chain {
                        item: quote_spanned!(span=> #f(#item)),
                        ..chain
                    }
                }
                ("copied" | "cloned", []) => {
                    let chain = self.chain(&call.receiver, operands)?;
                    let item = chain.item;
                    let item = match text.as_str() {
                        "copied" => quote_spanned!(span=> (*#item)),
                        _ => quote_spanned!(span=> #item.clone()),
                    };
                    Chain { item, ..chain }
                }
                ("enumerate", []) => {
                    let Chain {
                        source,
                        pattern,
                        item,
                    } = self.chain(&call.receiver, operands)?;
                    let count = operands.fresh("count", span);
                    Chain {
                        source: quote_spanned!(span=> #indexed::#name(#source)),
                        pattern: quote!((#count, #pattern)),
                        item: quote_spanned!(span=> (__view!(#count, 0usize), #item)),
                    }
                }
                ("zip" | "zip_eq", [other]) => {
                    let chains = [
                        self.chain(&call.receiver, operands)?,
                        self.chain(other, operands)?,
                    ];
                    let sources = chains.iter().map(|chain| &chain.source);
                    let patterns = chains.iter().map(|chain| &chain.pattern);
                    let items = chains.iter().map(|chain| &chain.item);
                    Chain {
                        source: quote_spanned!(span=> #indexed::#name(#(#sources),*)),
                        pattern: quote!((#(#patterns),*)),
                        item: quote_spanned!(span=> (#(#items),*)),
                    }
                }
                (_, counts @ ([] | [_])) if kind == Some(RayonMethod::TransparentAdapter) => {
                    let chain = self.chain(&call.receiver, operands)?;
                    let count = counts.first().map(|count| self.count(count)).transpose()?;
                    let (source, count) = (chain.source, count.map(|count| count.code));
                    Chain {
                        source: quote_spanned!(span=> #indexed::#name(#source, #count)),
                        ..chain
                    }
                }
                _ if kind == Some(RayonMethod::UncountedAdapter) => {
                    let way_out = "choose or combine the items inside `map`, returning zero for one that is left out";
                    return Err(refuse(name, &format!("past rayon's `{name}`"), way_out));
                }
                _ if is_constant && !text.ends_with("_mut") => {
                    constant_source(self.plain(expr).code, span, operands)
                }
                _ => return Err(refuse_method(name)),
            },
        )
    }

    /// `expr.into_par_iter()`, or the argument of `zip`, which has no `method` written after it.
    fn whole_source(
        &mut self,
        expr: &Expr,
        method: Option<&Ident>,
        operands: &mut Operands,
    ) -> Result<Chain> {
        let span = method.map_or(expr.span(), Ident::span);
        let value = match bare(expr) {
            Expr::Range(range) => {
                let (range, i) = (self.range(range)?.code, operands.fresh("i", span));
                return Ok(Chain {
                    source: quote_spanned!(span=> __rt::parallel::range(#range)),
                    pattern: quote!(#i),
                    item: quote_spanned!(span=> __view!(#i, 0usize)),
                });
            }
            Expr::Index(part) if matches!(bare(&part.index), Expr::Range(_)) => {
                self.expr(&parse_quote_spanned!(span=> &#part))?
            }
            _ => self.expr(expr)?,
        };
        if value.ty.has_exclusive() {
            return Err(refuse(expr, "into a parallel write", WAY_OUT));
        }
        let value = self.ir.keep(value);
        let code = &value.code;
        let source = match method {
            Some(method) => quote_spanned!(span=> #code.#method()),
            None => {
                quote_spanned!(span=> __rt::parallel::IntoParallelIterator::into_par_iter(#code))
            }
        };
        Ok(sequence_source(source, value, None, span, operands))
    }

    /// `par_iter`, or one of the methods that yield slices.
    fn borrowing_source(
        &mut self,
        call: &ExprMethodCall,
        operands: &mut Operands,
    ) -> Result<Chain> {
        let (name, span) = (&call.method, call.method.span());
        let place = self.place(&call.receiver, false)?;
        let place = self.ir.whole(place);
        let (code, stars) = (place.code.clone(), vec![quote!(*); place.ty.references()]);
        let ty = place.ty.peeled().clone().borrowed(false);
        let borrowed = Value {
            writable: false,
            ..place
        }
        .seen_as(quote!(&#(#stars)* #code), ty);
        let borrowed = self.ir.keep(borrowed);
        let size = call.args.first().map(|size| self.count(size)).transpose()?;
        let (code, argument) = (&borrowed.code, size.as_ref().map(|size| &size.code));
        let source = quote_spanned!(span=> (*#code).#name(#argument));
        let stride = size.map(|size| match name == "par_windows" {
            true => Value::plain(quote!(1usize), Ty::Int),
            false => size,
        });
        Ok(sequence_source(source, borrowed, stride, span, operands))
    }

    /// An adapter's argument, evaluated in its turn.
    fn count(&mut self, expr: &Expr) -> Result<Value> {
        let code = self.discard_derivative(expr)?.code;
        Ok(self
            .ir
            .evaluate(quote!(::core::convert::identity::<usize>(#code)), Ty::Int))
    }
}

/// The elements of `sequence`, or the slices of it that start `stride` apart.
fn sequence_source(
    source: TokenStream,
    sequence: Value,
    stride: Option<Value>,
    span: Span,
    operands: &mut Operands,
) -> Chain {
    // A constant sequence is taken apart too where that tells the type of its items.
    if !sequence.is_active() && !sequence.ty.is_sequence() {
        return constant_source(source, span, operands);
    }
    let borrow = (sequence.ty.references() > 0).then(|| quote!(&));
    let (position, raw) = (
        operands.fresh("position", span),
        operands.fresh("item", span),
    );
    let sequence = operands.add("sequence", span, sequence);
    let (start, len) = (operands.fresh("start", span), operands.fresh("len", span));
    let (positions, shape) = match stride.map(|stride| operands.add("stride", span, stride)) {
        None => (
            quote_spanned!(span=> let #start: usize = #position;),
            quote_spanned!(span=> #borrow #sequence[#start]),
        ),
        Some(stride) => (
            quote_spanned!(span=> let #start: usize = #position * #stride; let #len: usize = #raw.len();),
            quote_spanned!(span=> &#sequence[#start..#start + #len]),
        ),
    };
    operands.positions.extend(positions);
    Chain {
        source: quote_spanned!(span=> __rt::parallel::positioned(#source)),
        pattern: quote!((#position, #raw)),
        item: quote_spanned!(span=> __view!(#raw, #shape)),
    }
}

fn constant_source(source: TokenStream, span: Span, operands: &mut Operands) -> Chain {
    let item = operands.fresh("item", span);
    Chain {
        source: quote_spanned!(span=> __rt::parallel::counted(#source)),
        pattern: quote!(#item),
        item: quote!(#item),
    }
}
