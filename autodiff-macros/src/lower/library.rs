//! Calls to the methods of std that the compiler knows.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Expr, ExprMethodCall, Ident, Result, spanned::Spanned};

use super::method_names::only_reads;
use super::names::is_capitalised;
use super::scope::Binding;
use super::std_methods::{common_sequence_method, optional_method, sequence_method};
use super::syntax::bare;
use super::{Lower, Value};
use crate::ir::{FlowKind, Ty};
use crate::words::among;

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
pub const OBSERVERS: &str = "partial_cmp total_cmp partition_point binary_search_by to_string classify to_usize to_i32 to_i64 \
    is_some is_none is_ok is_err is_some_and is_nan is_finite is_infinite is_sign_positive is_sign_negative";

/// Their result is an `Option` or a `Result` on any type that is likely to have them.
const GIVE_OPTIONAL: &str =
    "get first last front back pop take ok as_ref as_deref as_mut copied cloned and_then";

/// Whether only `Option` and `Result` are likely to have a method of this name.
pub fn takes_optional(name: &str) -> bool {
    name.starts_with("unwrap") || among(name, "expect ok ok_or ok_or_else map_err and_then or_else")
}

impl Lower<'_> {
    /// Lowers `call` if it is one of the methods that the compiler knows.
    pub(super) fn library_method(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Value,
        expected: &Ty,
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
        if ty.is_unknown() && self.may_be_own(call, expected) {
            return Ok(None);
        }
        if among(&text, COPIES) && arity == 0 {
            let copy = self.copied_by(call, receiver);
            let is_borrowed = matches!(receiver.ty, Ty::Shared(_));
            if among(&text, "clone to_owned to_vec") || text == "into" && is_borrowed {
                self.confirm_clone(receiver, &copy, span);
            }
            return Ok(Some(copy));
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
        let mut subject = if receiver.fresh && is_sequence && !only_reads(&text) {
            self.scratch(receiver.clone())
        } else {
            receiver.clone()
        };
        if is_sequence {
            subject = self.whole(subject);
            self.check_no_namesake(&subject, name);
        }
        if !is_sequence && among(&text, "zip or unwrap_or map_or then_some ok_or") {
            subject = self.before(subject, &[&call.args[0]]);
        }
        let args: Vec<&Expr> = call
            .args
            .iter()
            .filter(|arg| is_sequence && !self.is_callable(arg))
            .collect();
        let mut subject = self.before_replacing(subject, &args);
        let seen = self.note_target(&subject, &args);
        if is_sequence && ty.is_unknown() {
            subject.ty = Ty::Unknown.sequence();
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
                self.confirm_cloning_by(name, &value);
                if among(&text, WRITERS) {
                    self.note_written(call, &subject, &value);
                    if subject.is_active() && subject.ty.element().has_exclusive() {
                        self.will_point_into(self.lenders(&call.args[arity - 1]), name);
                    }
                }
                if text == "swap_with_slice" && subject.is_active() {
                    self.vary(&call.args[0], &value, true);
                }
                operands.push((operand, value.into()));
            }
        }
        self.confirm_target(seen, None);
        if let Some(closure) = call.args.last().filter(|_| among(&text, TAKE_CLOSURE)) {
            operands.push(("f", self.callable(closure)?.into()));
        }
        operands.push(("v", subject.into()));
        let result = self.template(template, operands)?;
        if text == "cloned" {
            self.confirm_clone(receiver, &result, span);
        }
        Ok(Some(result))
    }

    /// Whether a method on a receiver of unknown type is left for rustc to find, since other types
    /// than std's may have it. The runtime has siblings for those of std.
    fn may_be_own(&self, call: &ExprMethodCall, expected: &Ty) -> bool {
        let name = call.method.to_string();
        let last = call.args.last().map(bare);
        let is_constructor = matches!(last, Some(Expr::Path(path)) if path.path.segments.last()
            .is_some_and(|last| is_capitalised(&last.ident) && last.ident.to_string().contains(char::is_lowercase)));
        let takes_function = is_constructor || last.is_some_and(|last| self.is_callable(last));
        match name.as_str() {
            "to_vec" | "as_slice" => true,
            // Inlined where it is surely that of an `Option`, which is faster.
            "map" if takes_function => {
                let follows_optional = matches!(bare(&call.receiver), Expr::MethodCall(inner)
                    if among(&inner.method.to_string(), GIVE_OPTIONAL));
                !is_constructor && !follows_optional && !matches!(expected, Ty::Optional(_))
            }
            _ => among(&name, "map filter then") && !takes_function,
        }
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
    pub(super) fn converted(&mut self, code: TokenStream, float: Ty, source: Value) -> Value {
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
