//! `HashMap` and `BTreeMap`. A key is a constant, and finds its value's shadow through a *slot*.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident, Member, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::{Locate, Locator, Step, Stmt, Ty};
use crate::known::MapMethod;
use crate::lower::context::Lower;
use crate::lower::expressions::error::has_no_floats;
use crate::lower::model::scope::{Binding, Item, Stream};
use crate::lower::model::stream::View;
use crate::lower::model::value::{Value, can_alias};
use crate::lower::syntax::forms::{bare, field_path};
use crate::neighbours;

fn value_type(map: &Value) -> Ty {
    match map.ty.peeled() {
        Ty::Map(value) => (**value).clone(),
        _ => Ty::Unknown,
    }
}

/// What finds the entry of `key`, and leaves the lifetime of the map's keys as it is.
pub fn as_query(key: &TokenStream) -> TokenStream {
    quote_spanned!(key.span()=> (&__rt::Probe::of(&#key)).as_query(#key))
}

/// What `entry` is called on, and its key.
fn entry_of(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match bare(expr) {
        Expr::MethodCall(call) if call.method == "entry" => {
            Some((&call.receiver, call.args.first()?))
        }
        _ => None,
    }
}

impl Lower<'_> {
    /// The shadow of anything else has no slots, so a wrong answer fails to compile.
    pub fn is_map(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Reference(borrow) => self.is_map(&borrow.expr),
            Expr::Field(syn::ExprField {
                member: Member::Named(name),
                ..
            }) => neighbours::is_map_field(name),
            other => matches!(self.infer(other).peeled(), Ty::Map(_)),
        }
    }

    pub fn as_map_method(&self, call: &ExprMethodCall) -> Option<MapMethod> {
        let method = MapMethod::named(&call.method.to_string(), call.args.len())?;
        let map = match method {
            MapMethod::OfEntry => entry_of(&call.receiver)?.0,
            _ => &call.receiver,
        };
        self.is_map(map).then_some(method)
    }

    /// Lowers `call` if it is a method of a map, and gives no iterator.
    pub fn map_method(&mut self, call: &ExprMethodCall) -> Result<Option<Value>> {
        let (name, span, args) = (&call.method, call.method.span(), &call.args);
        if let Some(steps) = self.modified_in_steps(call)? {
            return self.expr(&steps).map(Some);
        }
        let value = match self.as_map_method(call) {
            None | Some(MapMethod::Entries(_) | MapMethod::Values(_)) => return Ok(None),
            Some(MapMethod::Keys) => {
                let (map, key) = self.map_and_query(call)?;
                self.confirm_map(&map, span);
                let (map, key) = (map.code, key.map(|key| key.code));
                self.ir
                    .evaluate(quote_spanned!(span=> #map.#name(#key)), Ty::Unknown)
            }
            Some(MapMethod::Clear) => {
                let map = self.place(&call.receiver, false)?;
                self.confirm_map(&map, span);
                let code = quote_spanned!(span=> __flow!(v, ()); __plain!(v.clear()););
                self.template(code, [("v", map.into())])?
            }
            Some(MapMethod::Extend) => {
                let (map, stream) = (
                    self.map_before(&call.receiver, args)?,
                    self.stream(&args[0])?,
                );
                if self.insert_all(&stream, &map)? {
                    self.vary(&call.receiver, &map, true);
                }
                Value::unit()
            }
            Some(MapMethod::Insert) => {
                let map = self.map_before(&call.receiver, args)?;
                let (key, new) = (self.new_key(&args[0])?, self.expr(&args[1])?);
                if new.is_active() {
                    self.vary(&call.receiver, &map, true);
                }
                self.insert(&map, key, new, span)?
            }
            Some(MapMethod::OfEntry) => self.entry(call)?,
            Some(method) => self.look_up(call, method)?,
        };
        Ok(Some(value))
    }

    /// The map that a method changes. The `later` arguments must not point it elsewhere.
    fn map_before<'e>(
        &mut self,
        map: &Expr,
        later: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Value> {
        let map = self.place(map, false)?;
        self.check_not_repointed(&map, &Vec::from_iter(later));
        Ok(map)
    }

    /// The receiver of `call` as it was before the argument, and any key or range that this gives.
    fn map_and_query(&mut self, call: &ExprMethodCall) -> Result<(Value, Option<Value>)> {
        let (map, later) = (
            self.map_before(&call.receiver, &call.args)?,
            Vec::from_iter(&call.args),
        );
        let map = self.before_replacing(map, &later);
        let seen = self.note_target(&map, &later);
        let query = later
            .first()
            .map(|it| self.discard_derivative(it))
            .transpose()?;
        self.confirm_target(seen, None);
        Ok((map, query))
    }

    /// For a method that looks for no slot, so that nothing else would show a wrong hint.
    fn confirm_map(&mut self, map: &Value, span: Span) {
        if map.is_active() {
            let code = &map.code;
            self.ir
                .emit_plain(quote_spanned!(span=> if false { #code.is_one_of_stds_maps(); }));
        }
    }

    /// `map.entry(key).and_modify(f)`, and what follows it, in terms of `get_mut`.
    fn modified_in_steps(&mut self, call: &ExprMethodCall) -> Result<Option<Expr>> {
        let (modify, last) = match bare(&call.receiver) {
            Expr::MethodCall(inner) if inner.method == "and_modify" => (inner, Some(call)),
            _ if call.method == "and_modify" && !self.context.is_value_used => (call, None),
            _ => return Ok(None),
        };
        let entry = entry_of(&modify.receiver)
            .filter(|(map, _)| field_path(map).is_some() && self.is_map(map));
        let (Some((map, key)), Some(change)) = (entry, modify.args.first()) else {
            return Ok(None);
        };
        self.map_before(map, [key, change])?;
        let span = modify.method.span();
        let last = last.map(|last| ExprMethodCall {
            receiver: parse_quote_spanned!(span=> #map.entry(__key)),
            ..last.clone()
        });
        // A closure with a name is passed by value, which may copy it.
        let is_named = matches!(self.scope.binding_of(change), Some(Binding::Closure(_)));
        let copy = is_named.then(|| quote_spanned!(span=> let mut #change = #change;));
        Ok(Some(parse_quote_spanned! {span=> {
            let __key = #key;
            { #copy if let Some(__value) = #map.get_mut(&__key) { (#change)(__value); } }
            #last
        }}))
    }

    fn look_up(&mut self, call: &ExprMethodCall, method: MapMethod) -> Result<Value> {
        let (name, span) = (&call.method, call.method.span());
        let (map, key) = self.map_and_query(call)?;
        let key = self.ir.keep(key.expect("it takes a key"));
        let (code, query) = (&map.code, as_query(&key.code));
        let stored = quote_spanned!(span=> #code.get_key_value(#query).map(|__entry| __entry.0));
        let at = self.entry_at(&map, quote_spanned!(span=> __rt::Slot::of(#stored)));
        let code = match method {
            MapMethod::Get => quote_spanned!(span=> __view!(v.#name(key), Some(&at))),
            MapMethod::GetMut => quote_spanned!(span=> __view!(v.#name(key), Some(&mut at))),
            _ => {
                quote_spanned!(span=> let mut old = __view!(v.#name(key), Some(at)); __flow!(at, ()); old)
            }
        };
        self.template(
            code,
            [("v", map.into()), ("key", key.into()), ("at", at.into())],
        )
    }

    fn entry(&mut self, call: &ExprMethodCall) -> Result<Value> {
        let (span, (written, key)) = (
            call.method.span(),
            entry_of(&call.receiver).expect("it is an entry's"),
        );
        let map = self.map_before(written, [key].into_iter().chain(&call.args))?;
        let key = self.new_key(key)?;
        let start = match call.args.first() {
            None => Value::unit(),
            Some(make) if call.method == "or_insert_with" => {
                let (code, key_code) = (&map.code, &key.code);
                let is_new = quote_spanned!(span=> !#code.contains_key(&#key_code));
                let is_new = self.ir.evaluate(is_new, Ty::Discrete);
                let operands = [
                    ("is_new", is_new.into()),
                    ("f", self.callable(make)?.into()),
                ];
                self.template(
                    quote_spanned!(span=> if is_new { Some(f()) } else { None }),
                    operands,
                )?
            }
            Some(start) => self.expr(start)?,
        };
        if start.is_active() {
            self.vary(written, &map, true);
        }
        let (shape, start_code) = match call.method.to_string().as_str() {
            "or_insert_with" => (
                quote_spanned!(span=> start[0]),
                quote_spanned!(span=> or_insert_with(|| start.unwrap())),
            ),
            "or_insert" => (
                quote_spanned!(span=> start),
                quote_spanned!(span=> or_insert(start)),
            ),
            _ => (quote!(), quote_spanned!(span=> or_default())),
        };
        let start = self.ir.whole(start);
        let flow = (start.is_active()).then(
            || quote_spanned!(span=> if __plain!(!v.contains_key(&key)) { __flow!(at, #shape); }),
        );
        let at = self.entry_of_key(&map, &key);
        let code = quote_spanned!(span=> #flow __view!(v.entry(key).#start_code, &mut at));
        let operands = [("v", map), ("key", key), ("start", start), ("at", at)];
        self.template(code, operands.map(|(name, value)| (name, value.into())))
    }

    fn insert(&mut self, map: &Value, key: Value, new: Value, span: Span) -> Result<Value> {
        let at = self.entry_of_key(map, &key);
        let code = quote_spanned! {span=>
            let mut new = given;
            let mut old = __view!(v.insert(key, new), Some(at));
            __flow!(at, new);
            old
        };
        let operands = [("v", map.clone()), ("key", key), ("given", new), ("at", at)];
        self.template(code, operands.map(|(name, value)| (name, value.into())))
    }

    /// Returns whether any value is differentiated.
    fn insert_all(&mut self, pairs: &Stream, map: &Value) -> Result<bool> {
        let (span, mut is_active) = (pairs.written, false);
        self.drive(pairs, &mut |this, pair, _| {
            let [key, value] = match pair.is_active() {
                true => {
                    let split = quote_spanned!(span=> let (key, value) = pair; (key, value));
                    let fields = this.template(split, [("pair", pair.into())])?.fields;
                    <[Value; 2]>::try_from(fields.unwrap_or_default())
                        .map_err(|_| syn::Error::new(span, "#[differentiate] cannot take these pairs apart: `insert` them in a loop"))?
                }
                false => {
                    let code = &pair.code;
                    let pair = this.ir.evaluate(quote_spanned!(span=> match #code { (__key, __value) => (__key, __value) }), Ty::Unknown).code;
                    [quote!(#pair.0), quote!(#pair.1)].map(|part| this.ir.evaluate(part, Ty::Unknown))
                }
            };
            is_active |= value.is_active();
            let key = this.as_key(key);
            let (at, stars) = (
                this.entry_of_key(map, &key),
                vec![quote!(*); map.ty.references()],
            );
            // The type of a map that is being collected may not be known yet.
            let code = quote_spanned! {span=>
                __flow!(at, value);
                __plain!(::core::iter::Extend::extend(&mut #(#stars)* v, [(key, value)]));
            };
            let operands = [
                ("v", map.clone()),
                ("key", key),
                ("value", value),
                ("at", at),
            ];
            this.template(code, operands.map(|(name, value)| (name, value.into())))
                .map(drop)
        })?;
        Ok(is_active)
    }

    /// The map of the type `ty`, which `start` makes empty, with all the `pairs`.
    pub fn collect_map(&mut self, pairs: &Stream, start: TokenStream, ty: Ty) -> Result<Value> {
        let map = self.ir.accumulator(start, ty);
        let is_active = self.insert_all(pairs, &map)?;
        Ok(self.ir.finished(map, is_active))
    }

    fn new_key(&mut self, key: &Expr) -> Result<Value> {
        self.expr(key).map(|key| self.as_key(key))
    }

    /// A key can be read again, so it must have no derivative to lose.
    fn as_key(&mut self, key: Value) -> Value {
        let key = self.ir.copy(Value {
            writable: true,
            ..key
        });
        if key.is_active() {
            let has_no_floats = has_no_floats(&key.code);
            self.ir
                .emit_plain(quote_spanned!(key.span()=> __rt::confirm::is_key(#has_no_floats);));
        }
        key.constant()
    }

    fn entry_of_key(&mut self, map: &Value, key: &Value) -> Value {
        let code = &key.code;
        self.entry_at(
            map,
            quote_spanned!(key.span()=> __rt::Slot::of(__rt::Some(&#code))),
        )
    }

    /// The value in `slot`, to describe a derivative by. Its code is never run.
    pub fn entry_at(&mut self, map: &Value, slot: TokenStream) -> Value {
        let (span, ty) = (slot.span(), value_type(map));
        if !map.is_active() {
            return Value::plain(quote!(()), ty);
        }
        let (locator, base) = (self.ir.temporary("at", Ty::Unknown, span), slot);
        let by = Locator::Index {
            base,
            index: quote!(()),
            span,
        };
        self.ir.stmts.push(Stmt::Locate(Locate { locator, by }));
        map.clone().part(Step::Located(locator), quote!(()), ty)
    }

    /// The entries or the values of a map, if that is what `expr` gives to a loop.
    pub fn map_stream(&mut self, expr: &Expr) -> Result<Option<Stream>> {
        let span = expr.span();
        let call = match bare(expr) {
            _ if self.is_map(expr) => parse_quote_spanned!(span=> (#expr).into_iter()),
            Expr::MethodCall(call) => call.clone(),
            _ => return Ok(None),
        };
        let (name, has_keys) = match self.as_map_method(&call) {
            Some(MapMethod::Entries(name)) => (name, true),
            Some(MapMethod::Values(name)) => (name, false),
            _ => return Ok(None),
        };
        let (map, range) = self.map_and_query(&call)?;
        let name = match (name, &map.ty) {
            ("into_iter", Ty::Shared(_)) => "iter",
            ("into_iter", Ty::Exclusive(_)) => "iter_mut",
            _ => name,
        };
        let (is_owned, is_exclusive) = (name == "into_iter", name == "iter_mut");
        let (map, value) = match is_owned {
            true => (self.ir.keep_for_loop(map.clone()), value_type(&map)),
            false => (map.clone(), value_type(&map).borrowed(is_exclusive)),
        };
        let (code, stars) = (map.code.clone(), vec![quote!(*); map.ty.references()]);
        let borrowed = (map.clone()).seen_as(
            quote!(&#(#stars)* #code),
            map.ty.peeled().clone().borrowed(is_exclusive),
        );
        let of = match () {
            _ if is_owned => map,
            _ if is_exclusive || can_alias(&borrowed) => borrowed,
            _ => self.ir.copy(borrowed),
        };
        let (range, name) = (
            range.map(|it| it.code),
            Ident::new(name, call.method.span()),
        );
        let slot = match (of.is_active(), is_owned) {
            (false, _) => quote!(()),
            (true, true) => quote!(__rt::Slot::of(__rt::Some(&__key))),
            (true, false) => quote!(__rt::Slot::of(__rt::Some(__key))),
        };
        let source = quote!(::core::iter::Iterator::map(#code.#name(#range), |(__key, __value)| (#slot, __key, __value)));
        let view = View::Entry { value, has_keys };
        Ok(Some(Stream::new(
            source,
            Item::Element {
                of: Box::new(of),
                view,
                run: None,
            },
            span,
        )))
    }
}
