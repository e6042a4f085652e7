//! The functions of std that move floats about: those of sequences, `Option`, `Result` and `mem`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{
    Expr, ExprCall, ExprMethodCall, ExprPath, Ident, Result, parse_quote_spanned, spanned::Spanned,
};

use super::effects::bare;
use super::infer::{among, float_method_arity};
use super::scope::Binding;
use super::{Lower, Value, refuse};
use crate::ir::{FlowKind, Ty};

/// The last two names of a path, the first of them empty if there is only one.
fn last_names(path: &ExprPath) -> (String, String) {
    let mut names = path
        .path
        .segments
        .iter()
        .rev()
        .map(|segment| segment.ident.to_string());
    let name = names.next().unwrap_or_default();
    (names.next().unwrap_or_default(), name)
}

/// The name of the function of `std::iter` that is called, if one is.
pub fn iterator_function(call: &ExprCall) -> Option<&'static str> {
    let Expr::Path(path) = bare(&call.func) else {
        return None;
    };
    let (module, name) = last_names(path);
    let known = [
        "zip",
        "once",
        "repeat",
        "repeat_n",
        "repeat_with",
        "successors",
    ]
    .into_iter()
    .find(|known| *known == name)?;
    let arity = if among(known, "once repeat repeat_with") {
        1
    } else {
        2
    };
    (call.args.len() == arity && (module == "iter" || module.is_empty())).then_some(known)
}

/// A method of a sequence `v` whose name users' own types often have too. It is lowered here only
/// if `v` is known to be a sequence; the runtime has siblings for the rest.
fn common_sequence_method(name: &str, arity: usize, span: Span) -> Option<TokenStream> {
    Some(match (name, arity) {
        ("get", 1) => quote_spanned!(span=> if a < v.len() { Some(&v[a]) } else { None }),
        ("first", 0) => quote_spanned!(span=> if v.is_empty() { None } else { Some(&v[0]) }),
        ("last", 0) => {
            quote_spanned!(span=> if v.is_empty() { None } else { Some(&v[v.len() - 1]) })
        }
        ("push", 1) => quote_spanned!(span=> __flow!(v[v.len()], a); __plain!(v.push(a));),
        ("pop", 0) => {
            quote_spanned!(span=> if v.is_empty() { None } else { Some(v.remove(v.len() - 1)) })
        }
        ("remove", 1) => {
            quote_spanned!(span=> let (i, n) = (a, v.len()); let mut removed = __view!(v.remove(i), v[i]);
            __shift!(v[i..n - 1], v[i + 1..n]); __flow!(v[n - 1], ()); removed)
        }
        ("insert", 2) => quote_spanned!(span=> let (i, n, mut new) = (a, v.len(), b);
            __plain!(v.insert(i, new)); __shift!(v[i + 1..n + 1], v[i..n]); __flow!(v[i], new);),
        ("swap", 2) => {
            quote_spanned!(span=> let (i, j) = (a, b); __plain!(v.swap(i, j)); __swap!(v[i], v[j]);)
        }
        ("clear", 0) => quote_spanned!(span=> __flow!(v[..], ()); __plain!(v.clear());),
        ("truncate", 1) => {
            quote_spanned!(span=> let n = a; if n < v.len() { __flow!(v[n..], ()); } __plain!(v.truncate(n));)
        }
        ("fill", 1) => {
            quote_spanned!(span=> let mut new = a; for i in 0..v.len() { __flow!(v[i], new); } __plain!(v.fill(new));)
        }
        ("reverse", 0) => rearranged(
            quote_spanned!(span=> __rt::order(&v[..], |order| order.reverse())),
            span,
        ),
        _ => return None,
    })
}

/// Puts `v` in the given order: a `Vec` of old positions, which may leave some out.
fn rearranged(order: TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> let order = __plain!(__rt::as_swaps(#order, v.len()));
        for i in 0..order.len() { let from = __plain!(order[i]); __plain!(v.swap(i, from)); __swap!(v[i], v[from]); })
}

/// A method of a sequence `v`, with arguments `a` and `b`, or a closure `f`.
fn sequence_method(name: &Ident, arity: usize) -> Option<TokenStream> {
    let (span, text) = (name.span(), name.to_string());
    let borrow = if text.ends_with("_mut") {
        quote!(&mut)
    } else {
        quote!(&)
    };
    let end = quote_spanned!(span=> let last = __plain!(v.len().saturating_sub(1)););
    let ordered = |by: TokenStream| rearranged(quote_spanned!(span=> __rt::#by), span);
    let kept = |order: TokenStream| {
        let rearrange = rearranged(order, span);
        quote_spanned!(span=> #rearrange v.truncate(order.len());)
    };
    Some(match (text.trim_end_matches("_mut"), arity) {
        ("get", 1) if text == "get_mut" => {
            quote_spanned!(span=> let i = __plain!(__rt::index(&a)); __view!(v.#name(i), Some(&mut v[i])))
        }
        ("first", 0) if text == "first_mut" => {
            quote_spanned!(span=> __view!(v.#name(), Some(&mut v[0])))
        }
        ("last", 0) if text == "last_mut" => {
            quote_spanned!(span=> #end __view!(v.#name(), Some(&mut v[last])))
        }
        ("split_first", 0) if text.ends_with("_mut") => {
            quote_spanned!(span=> __view!(v.#name(), Some((&mut v[0], &mut v[1..]))))
        }
        ("split_last", 0) if text.ends_with("_mut") => {
            quote_spanned!(span=> #end __view!(v.#name(), Some((&mut v[last], &mut v[..last]))))
        }
        ("split_first", 0) => {
            quote_spanned!(span=> if __plain!(v.is_empty()) { None } else { Some((&v[0], &v[1..])) })
        }
        ("split_last", 0) => {
            quote_spanned!(span=> #end if __plain!(v.is_empty()) { None } else { Some((&v[last], &v[..last])) })
        }
        ("split_at", 1) => {
            quote_spanned!(span=> let i = a; __view!(v.#name(i), (#borrow v[..i], #borrow v[i..])))
        }
        ("as_slice", 0) => quote_spanned!(span=> __view!(v.#name(), &v[..])),
        ("as_mut_slice", 0) => quote_spanned!(span=> __view!(v.#name(), &mut v[..])),
        ("copy_from_slice" | "clone_from_slice", 1) => {
            quote_spanned!(span=> __plain!(v.#name(a)); __flow!(v[..], a[..]);)
        }
        ("swap_with_slice", 1) => {
            quote_spanned!(span=> __plain!(v.#name(a)); __swap!(v[..], a[..]);)
        }
        ("extend_from_slice", 1) => {
            quote_spanned!(span=> let (n, m) = (v.len(), __plain!(a.len())); __plain!(v.#name(a)); __flow!(v[n..n + m], a[..m]);)
        }
        ("append", 1) => {
            quote_spanned!(span=> let (n, m) = (v.len(), __plain!(a.len())); __plain!(v.#name(a)); __shift!(v[n..n + m], a[..m]);)
        }
        ("copy_within", 2) => {
            quote_spanned!(span=> let (from, to) = (__plain!(__rt::span_of(&a, v.len())), b);
            let (start, n) = (__plain!(from.start), __plain!(from.len()));
            __plain!(v.copy_within(from, to)); __flow!(v[to..to + n], v[start..start + n]);)
        }
        ("__drained", 1) => {
            quote_spanned!(span=> let (gone, n) = (__plain!(__rt::span_of(&a, v.len())), v.len());
            let (start, end) = (__plain!(gone.start), __plain!(gone.end));
            let mut drained = __view!(__rt::Vec::from_iter(v.drain(gone)), v[start..end]);
            __shift!(v[start..n - (end - start)], v[end..n]); __flow!(v[n - (end - start)..n], ()); drained)
        }
        ("split_off", 1) => quote_spanned!(span=> v.__drained(a..)),
        ("swap_remove", 1) => {
            quote_spanned!(span=> let i = a; v.swap(i, v.len() - 1); v.remove(v.len() - 1))
        }
        ("resize", 2) => {
            quote_spanned!(span=> let (n, mut new) = (a, b); for i in v.len()..n { __flow!(v[i], new); }
            if n < v.len() { __flow!(v[n..], ()); } __plain!(v.resize(n, new));)
        }
        ("concat", 0) => {
            quote_spanned!(span=> v.iter().flat_map(|part| part.iter()).cloned().collect::<__rt::Vec<_>>())
        }
        ("repeat", 1) => {
            quote_spanned!(span=> v.iter().cloned().cycle().take(a * v.len()).collect::<__rt::Vec<_>>())
        }
        ("rotate_left" | "rotate_right", 1) => {
            ordered(quote_spanned!(span=> order(&v[..], |order| order.#name(a))))
        }
        ("sort" | "sort_unstable", 0) => ordered(
            quote_spanned!(span=> order_by(&v[..], ::core::cmp::Ord::cmp, |order, by| order.sort_by(by))),
        ),
        ("sort_by" | "sort_unstable_by", 1) => {
            ordered(quote_spanned!(span=> order_by(&v[..], f, |order, by| order.#name(by))))
        }
        ("sort_by_key" | "sort_unstable_by_key", 1) => {
            ordered(quote_spanned!(span=> order_by_key(&v[..], f)))
        }
        ("select_nth_unstable_by", 2) => {
            let rearrange = ordered(
                quote_spanned!(span=> order_by(&v[..], f, |order, by| { order.#name(nth, by); })),
            );
            quote_spanned!(span=> let nth = a; #rearrange
                __view!(__rt::split_around(&mut v[..], nth), (&mut v[..nth], &mut v[nth], &mut v[nth + 1..])))
        }
        ("retain", 1) => kept(quote_spanned!(span=> __rt::order_of_kept(&v[..], f))),
        ("dedup", 0) => kept(
            quote_spanned!(span=> __rt::order(&v[..], |order| order.dedup_by(|i, j| v[*i] == v[*j]))),
        ),
        ("reserve" | "shrink_to_fit" | "capacity", _) if arity == 0 => {
            quote_spanned!(span=> __plain!(v.#name()))
        }
        ("reserve", 1) => quote_spanned!(span=> __plain!(v.#name(a))),
        _ => return None,
    })
}

/// A method of an `Option`, a `Result` or a `bool` called `v`.
fn optional_method(name: &Ident, call: &ExprMethodCall, is_known: bool) -> Option<TokenStream> {
    let span = name.span();
    let split = quote_spanned!(span=> match __view!(__rt::Fallible::split(v), Some(v[0])));
    let takes_error =
        |arg: &Expr| matches!(bare(arg), Expr::Closure(closure) if !closure.inputs.is_empty());
    let error = call
        .args
        .first()
        .is_some_and(takes_error)
        .then(|| quote_spanned!(span=> failure.0));
    Some(match (name.to_string().as_str(), call.args.len()) {
        ("unwrap", 0) => quote_spanned!(span=> __view!(v.#name(), v[0])),
        ("expect", 1) => quote_spanned!(span=> __view!(v.#name(a), v[0])),
        ("ok", 0) => quote_spanned!(span=> __view!(v.#name(), Some(v[0]))),
        ("ok_or", 1) => quote_spanned!(span=> __view!(v.#name(a), Some(v[0]))),
        ("ok_or_else" | "map_err" | "filter", 1) => {
            quote_spanned!(span=> __view!(v.#name(f), Some(v[0])))
        }
        ("copied" | "cloned", 0) => {
            quote_spanned!(span=> let mut held = __view!(v.#name(), Some(*v[0])); held)
        }
        ("as_mut" | "as_deref_mut", 0) => {
            quote_spanned!(span=> __view!(__rt::optional(v.#name()), Some(&mut v[0])))
        }
        ("unwrap_or", 1) => {
            quote_spanned!(span=> let other = a; #split { Ok(held) => held, Err(_) => other })
        }
        ("unwrap_or_default", 0) => {
            quote_spanned!(span=> #split { Ok(held) => held, Err(_) => Default::default() })
        }
        ("unwrap_or_else", 1) => {
            quote_spanned!(span=> #split { Ok(held) => held, Err(failure) => f(#error) })
        }
        ("map_or", 2) => {
            quote_spanned!(span=> let other = a; #split { Ok(held) => f(held), Err(_) => other })
        }
        ("map_or_else", 2) => {
            quote_spanned!(span=> #split { Ok(held) => f(held), Err(failure) => g(#error) })
        }
        ("and_then", 1) => {
            quote_spanned!(span=> #split { Ok(held) => f(held), Err(failure) => __rt::Retry::again(failure) })
        }
        ("or", 1) => {
            quote_spanned!(span=> let other = a; #split { Err(_) => other, Ok(held) => __view!(__rt::FromSuccess::from_success(held), Some(held)) })
        }
        ("or_else", 1) => {
            quote_spanned!(span=> #split { Err(failure) => f(#error), Ok(held) => __view!(__rt::FromSuccess::from_success(held), Some(held)) })
        }
        ("zip", 1) => {
            quote_spanned!(span=> match (v, a) { (Some(first), Some(second)) => Some((first, second)), _ => None })
        }
        ("get_or_insert", 1) => {
            quote_spanned!(span=> let new = a; if __plain!(v.is_none()) { v = Some(new); } v.as_mut().unwrap())
        }
        ("insert", 1) => quote_spanned!(span=> v = Some(a); v.as_mut().unwrap()),
        ("then_some", 1) => quote_spanned!(span=> let held = a; if v { Some(held) } else { None }),
        ("then", 1) => quote_spanned!(span=> if v { Some(f()) } else { None }),
        ("take", 0) if is_known => {
            quote_spanned!(span=> let mut old = __view!(v.take(), Some(v[0])); __flow!(v[0], ()); old)
        }
        ("replace", 1) if is_known => {
            quote_spanned!(span=> let mut new = a; let mut old = __view!(v.replace(new), Some(v[0])); __flow!(v[0], new); old)
        }
        _ => return None,
    })
}

/// The methods that write to their receiver, among those described here.
const WRITERS: &str = "push insert fill copy_from_slice clone_from_slice swap_with_slice extend_from_slice append resize \
    get_or_insert replace extend";
/// Their last argument is a closure.
const TAKE_CLOSURE: &str = "sort_by sort_unstable_by sort_by_key sort_unstable_by_key select_nth_unstable_by retain ok_or_else \
    map_err filter unwrap_or_else map_or map_or_else and_then or_else then";
/// Their result is the receiver again, in another type or another place.
const COPIES: &str =
    "clone to_owned to_vec into_vec into_boxed_slice into try_into as_ref as_deref borrow each_ref";
/// Their result is no float.
const OBSERVERS: &str = "partial_cmp total_cmp partition_point binary_search_by to_string classify to_usize to_i32 to_i64 \
    is_some is_none is_ok is_err is_some_and is_nan is_finite is_infinite is_sign_positive is_sign_negative";

impl Lower<'_> {
    /// Lowers `call` if it is one of the methods that the compiler knows.
    pub(super) fn library_method(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Value,
    ) -> Result<Option<Value>> {
        let (name, text, span, arity) = (
            &call.method,
            call.method.to_string(),
            call.method.span(),
            call.args.len(),
        );
        let (ty, code) = (receiver.ty.peeled(), &receiver.code);
        let mut relowered = call.clone();
        *relowered.receiver = Expr::Verbatim(code.clone());
        let relowered = Expr::MethodCall(relowered);
        if among(&text, OBSERVERS)
            || !ty.is_unknown() && self.infer(&Expr::MethodCall(call.clone())).is_inert()
        {
            return Ok(self
                .only_observes(&relowered)
                .then(|| self.observed(&relowered)));
        }
        if among(&text, COPIES) && arity == 0 {
            return Ok(Some(self.copied_by(call, receiver)));
        }
        let (is_sequence, is_optional) =
            (matches!(ty, Ty::Sequence(_)), matches!(ty, Ty::Optional(_)));
        let takes_range = matches!(call.args.first().map(bare), Some(Expr::Range(_)));
        let template = match (text.as_str(), arity) {
            ("sin_cos", 0) if ty.is_float() => {
                Some(quote_spanned!(span=> let angle = v; (angle.sin(), angle.cos())))
            }
            ("to_f64" | "to_f32", 0) => {
                let float = Ident::new(&text[3..], span);
                return Ok(Some(self.converted(
                    quote_spanned!(span=> #code.#name()),
                    Ty::Float(Some(float)),
                    receiver.clone(),
                )));
            }
            ("map", 1) if is_sequence || is_optional || ty.is_unknown() => {
                let wrap = if is_sequence {
                    Ty::sequence
                } else if is_optional {
                    Ty::optional
                } else {
                    |_| Ty::Unknown
                };
                let source = self.keep(receiver.clone());
                let opened = &source.code;
                return self
                    .build_each(
                        quote_spanned!(span=> __rt::Mappable::open(#opened)),
                        Some(&source),
                        &call.args[0],
                        wrap,
                    )
                    .map(Some);
            }
            ("extend", 1) => return self.extend(call, receiver).map(Some),
            ("get", 1) if is_sequence && takes_range => {
                Some(quote_spanned!(span=> let n = v.len();
                let range = __plain!(__rt::span_of(&a, n));
                let (start, end) = (__plain!(range.start), __plain!(range.end));
                if start <= end && end <= n { Some(&v[start..end]) } else { None }))
            }
            _ if is_sequence => {
                common_sequence_method(&text, arity, span).or_else(|| sequence_method(name, arity))
            }
            _ if ty.is_unknown() => sequence_method(name, arity)
                .filter(|_| text != "repeat")
                .or_else(|| optional_method(name, call, false)),
            _ => optional_method(name, call, is_optional),
        };
        let Some(template) = template else {
            return Ok(None);
        };
        let is_sequence = is_sequence || sequence_method(name, arity).is_some();
        let mut subject = if receiver.fresh && is_sequence && !super::infer::only_reads(&text) {
            self.scratch(receiver.clone())
        } else {
            receiver.clone()
        };
        if is_sequence {
            subject = self.whole(subject);
            self.check_no_namesake(&subject, name);
            subject.ty = if ty.is_unknown() {
                Ty::Unknown.sequence()
            } else {
                subject.ty
            };
        }
        let mut operands: Vec<(&str, Binding)> = Vec::new();
        let values = call
            .args
            .iter()
            .take(arity - usize::from(among(&text, TAKE_CLOSURE)));
        if text == "map_or_else" {
            operands.push(("g", self.callable(&call.args[0])?.into()));
        } else {
            for (operand, value) in ["a", "b"].into_iter().zip(self.operands(values)?) {
                let value = self.whole(value);
                if among(&text, WRITERS) {
                    self.note_written(call, &subject, &value);
                }
                operands.push((operand, value.into()));
            }
        }
        if let Some(closure) = call.args.last().filter(|_| among(&text, TAKE_CLOSURE)) {
            operands.push(("f", self.callable(closure)?.into()));
        }
        operands.push(("v", subject.into()));
        self.template(template, operands).map(Some)
    }

    /// Records that a method stores `value` in its receiver.
    fn note_written(&mut self, call: &ExprMethodCall, receiver: &Value, value: &Value) {
        if value.is_active() {
            self.vary(&call.receiver, receiver, true);
        }
        if let (Some(var), "push") = (receiver.var, call.method.to_string().as_str()) {
            self.vars[var].ty = self.vars[var]
                .ty
                .clone()
                .refined(&value.ty.clone().sequence());
        }
    }

    fn extend(&mut self, call: &ExprMethodCall, receiver: &Value) -> Result<Value> {
        let (span, stream) = (call.method.span(), self.stream(&call.args[0])?);
        self.drive(&stream, &mut |this, item, _| {
            let (list, item) = (receiver.clone(), this.whole(item));
            this.note_written(call, &list, &item);
            let code = quote_spanned!(span=> __flow!(v[__plain!(v.len())], item); __plain!(v.extend(::core::iter::once(item))););
            this.template(code, [("v", list.into()), ("item", item.into())]).map(drop)
        })?;
        Ok(Value::unit())
    }

    /// `clone`, `into` and their like.
    fn copied_by(&mut self, call: &ExprMethodCall, receiver: &Value) -> Value {
        let (name, turbofish, receiver) =
            (&call.method, &call.turbofish, self.whole(receiver.clone()));
        self.check_no_namesake(&receiver, name);
        let (code, ty) = (&receiver.code, receiver.ty.peeled());
        let code = quote_spanned!(name.span()=> #code.#name #turbofish());
        let is_single = receiver.ty.references() <= 1;
        match name.to_string().as_str() {
            "into" if ty.is_float() => self.derived(code, Ty::Unknown, receiver, FlowKind::Convert),
            "try_into" => {
                let held = Value::aggregate(
                    code.clone(),
                    Ty::Unknown,
                    &[(vec![crate::ir::Step::PAYLOAD], receiver)],
                );
                Value {
                    fresh: false,
                    ..self.keep_parts(held)
                }
            }
            "to_vec" => self.derived(code, ty.element().sequence(), receiver, FlowKind::Copy),
            "clone" | "to_owned" if is_single => {
                self.derived(code, ty.clone(), receiver, FlowKind::Copy)
            }
            _ => self.derived(code, Ty::Unknown, receiver, FlowKind::Copy),
        }
    }

    /// Evaluates an aggregate whose type may not be known until later, leaving its shadows apart.
    fn keep_parts(&mut self, held: Value) -> Value {
        let evaluated = self.evaluate(held.code.clone(), Ty::Unknown.optional());
        Value {
            code: evaluated.code,
            ty: evaluated.ty,
            ..held
        }
    }

    /// `Some` of a float that `code` converts from `source`.
    fn converted(&mut self, code: TokenStream, float: Ty, source: Value) -> Value {
        let span = code.span();
        let converted = self.derived(
            quote_spanned!(span=> __rt::converted(#code)),
            float.clone(),
            source,
            FlowKind::Convert,
        );
        let held = &converted.code;
        Value::aggregate(
            quote_spanned!(span=> Some(#held)),
            float.optional(),
            &[(vec![crate::ir::Step::PAYLOAD], converted.clone())],
        )
    }

    /// Lowers `call` if it is one of the functions that the compiler knows.
    pub(super) fn library_function(
        &mut self,
        path: &ExprPath,
        call: &ExprCall,
    ) -> Result<Option<Value>> {
        let ((owner, name), span) = (last_names(path), call.span());
        let args: Vec<&Expr> = call.args.iter().collect();
        let method = Ident::new(name.trim_start_matches("r#"), path.span());
        let float = path
            .path
            .segments
            .iter()
            .rev()
            .nth(1)
            .map_or(Ty::Unknown, |owner| {
                Ty::named(&owner.ident, &self.signature.floats)
            });
        let is_slice = path
            .qself
            .as_ref()
            .is_some_and(|owner| matches!(*owner.ty, syn::Type::Slice(_)));
        let in_module = |module: &str| owner == module || owner.is_empty() && path.qself.is_none();
        let borrows = |arg: &Expr| owner == "mem" || matches!(self.infer(arg), Ty::Exclusive(_));
        Ok(Some(match (name.as_str(), &args[..]) {
            _ if iterator_function(call).is_some() => {
                self.iterator_value(&Expr::Call(call.clone()))?
            }
            ("detach", [arg]) if !super::call::is_associated(path) => self.detach(path, arg)?,
            ("from_fn", [closure]) if in_module("array") => {
                self.check_is_std(&call.func, "from_fn");
                let turbofish = path
                    .path
                    .segments
                    .last()
                    .map(|last| &last.arguments)
                    .filter(|given| !given.is_none());
                let turbofish = turbofish.map_or(quote!(::<_, _, _>), |given| quote!(#given));
                self.build_each(
                    quote_spanned!(span=> __rt::new_array #turbofish (())),
                    None,
                    closure,
                    Ty::sequence,
                )?
            }
            ("swap", [first, _]) | ("replace", [first, _]) | ("take", [first])
                if in_module("mem") && borrows(first) =>
            {
                self.check_is_std(&call.func, &name);
                self.exchange(&method, &args)?
            }
            ("drop" | "black_box" | "identity", [arg]) | ("new" | "from" | "clone", [arg])
                if among(&owner, "Box Rc Arc Vec VecDeque Clone") && name != "drop"
                    || among(&owner, "mem hint convert")
                    || name == "drop" && owner.is_empty() =>
            {
                let value = self.expr(arg)?;
                let (value, ty) = (
                    self.whole(value),
                    if owner == "Vec" {
                        Ty::Unknown.sequence()
                    } else {
                        Ty::Unknown
                    },
                );
                let (code, source) = (
                    value.code.clone(),
                    if name == "drop" {
                        value.constant()
                    } else {
                        value
                    },
                );
                let ty = if owner == "Vec" {
                    ty.refined(source.ty.peeled())
                } else {
                    ty
                };
                self.derived(
                    quote_spanned!(span=> #path(#code)),
                    ty,
                    source,
                    FlowKind::Copy,
                )
            }
            ("with_capacity", [count]) if among(&owner, "Vec VecDeque String") => {
                let (count, ty) = (
                    self.discard_derivative(count)?.code,
                    self.infer(&Expr::Call(call.clone())),
                );
                self.evaluate(quote_spanned!(span=> #path(#count)), ty)
            }
            (_, [arg])
                if float.is_float()
                    && (name == "from"
                        || among(&name, "from_f64 from_f32 from_usize from_i32")) =>
            {
                let value = self.expr(arg)?;
                let code = &value.code;
                let code = quote_spanned!(span=> #path(#code));
                if among(&owner, "f32 f64") && name == "from" {
                    self.derived(code, float, value, FlowKind::Convert)
                } else {
                    self.converted(code, float, value)
                }
            }
            (_, [receiver, rest @ ..])
                if (float.is_float() || owner == "Float")
                    && float_method_arity(&name) == Some(rest.len()) =>
            {
                let receiver = self.expecting(receiver, &float)?;
                let receiver = self.as_float(receiver, &float);
                let (named, ty) = (
                    if let Ty::Float(name) = &float {
                        name.as_ref()
                    } else {
                        None
                    },
                    receiver.ty.clone().refined(&float),
                );
                self.float_method(named, &method, Value { ty, ..receiver }, rest)?
            }
            (_, [receiver, rest @ ..])
                if is_slice
                    || float.is_float() && among(&name, OBSERVERS)
                    || among(&owner, "Vec Option") && super::infer::only_reads(&name) =>
            {
                self.expr(&parse_quote_spanned!(span=> (#receiver).#method(#(#rest),*)))?
            }
            _ if super::infer::exposes_bits(&name) || name == "transmute" => {
                return Err(refuse(
                    call,
                    "into its bits",
                    "use float arithmetic, or call this on `detach(..)` of the value",
                ));
            }
            _ => return Ok(None),
        }))
    }

    /// `mem::swap`, `mem::replace` or `mem::take`
    fn exchange(&mut self, name: &Ident, args: &[&Expr]) -> Result<Value> {
        let (span, values) = (name.span(), self.operands(args.iter().copied())?);
        let any_active = values.iter().any(Value::is_active);
        for (arg, value) in args
            .iter()
            .zip(&values)
            .take(if name == "swap" { 2 } else { 1 })
            .filter(|_| any_active)
        {
            self.vary(arg, value, true);
        }
        let code = match name.to_string().as_str() {
            "swap" => quote_spanned!(span=> __plain!(::core::mem::swap(a, b)); __swap!(*a, *b);),
            "replace" => {
                quote_spanned!(span=> let mut new = b; let mut old = __view!(::core::mem::replace(a, new), *a); __shift!(*a, new); old)
            }
            _ => {
                quote_spanned!(span=> let mut old = __view!(::core::mem::take(a), *a); __flow!(*a, ()); old)
            }
        };
        self.template(
            code,
            ["a", "b"]
                .into_iter()
                .zip(values.into_iter().map(Binding::from)),
        )
    }

    fn detach(&mut self, path: &ExprPath, arg: &Expr) -> Result<Value> {
        let (ty, value) = (
            self.infer(arg),
            self.discard_derivative_keeping_writes(arg)?,
        );
        let code = &value.code;
        Ok(self.evaluate(
            quote_spanned!(path.span()=> __rt::detached(#path, #code)),
            ty.refined(&value.ty),
        ))
    }

    /// What is lent mutably to constant code is a constant from then on.
    fn discard_derivative_keeping_writes(&mut self, arg: &Expr) -> Result<Value> {
        let value = self.expecting(arg, &Ty::Discrete)?;
        if matches!(value.ty, Ty::Exclusive(_)) {
            self.flow_over(&value.shadow, None, FlowKind::Copy, false, arg.span());
        }
        Ok(value.constant())
    }

    /// A compile error unless the path names the function of std that it seems to.
    pub(super) fn check_is_std(&mut self, function: &Expr, name: &str) {
        let Expr::Path(written) = bare(function) else {
            return;
        };
        let mut path = written.path.clone();
        path.segments
            .iter_mut()
            .for_each(|segment| segment.arguments = syn::PathArguments::None);
        let (module, types) = match name {
            "swap" | "replace" | "take" => (quote!(mem), quote!(u8)),
            "from_fn" => (quote!(array), quote!(u8, 0, fn(usize) -> u8)),
            "zip" => (quote!(iter), quote!([u8; 0], [u8; 0])),
            "repeat_with" => (quote!(iter), quote!(u8, fn() -> u8)),
            "successors" => (quote!(iter), quote!(u8, fn(&u8) -> Option<u8>)),
            _ => (quote!(iter), quote!(u8)),
        };
        let name = Ident::new(name, Span::call_site());
        if !path
            .segments
            .first()
            .is_some_and(|first| first.ident == "std" || first.ident == "core")
        {
            self.emit_plain(quote_spanned!(function.span()=> __rt::is_std(#path::<#types>, ::core::#module::#name::<#types>);));
        }
    }

    /// A compile error if a trait of the user's gives a `Vec` or an array a method that wins over the slice's.
    pub(super) fn check_no_namesake(&mut self, receiver: &Value, name: &Ident) {
        const REACHED_BY_DEREF: &str = "iter iter_mut get get_mut first first_mut last last_mut windows chunks chunks_exact to_vec \
            swap reverse fill split_at split_at_mut sort_by concat rotate_left rotate_right";
        if receiver.is_active() && among(&name.to_string(), REACHED_BY_DEREF) {
            let code = &receiver.code;
            self.emit_plain(quote_spanned!(name.span()=> if false {
                use __rt::{Decoy as _, OwnsNoSlice as _, OwnsSlice as _};
                __rt::is_decoy((&__rt::Probe::of(&#code)).owner().#name());
            }));
        }
    }
}
