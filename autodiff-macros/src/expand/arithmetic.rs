//! The operators that bounds give a type parameter. Its siblings ask for their derivatives as well.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type, WherePredicate, parse_quote};

use super::ports::{dual, is_single, single};
use crate::known;
use crate::library_path::runtime;
use crate::signature::implied::Bound;
use crate::signature::{OwnerKind, Signature, types};

pub struct Operator {
    name: &'static str,
    left: Type,
    right: Type,
    output: Type,
}

impl Operator {
    /// Those that involve only floats and the `carriers`, the generic types that have shadows.
    pub fn all(signature: &Signature, carriers: &[Type]) -> Vec<Operator> {
        let is_carrier = |ty: &Type| {
            carriers
                .iter()
                .any(|it| types::spelling(it) == types::spelling(ty))
        };
        let has_shadow =
            |ty: &Type| is_carrier(ty) || signature.is_float(ty) || types::spelling(ty) == "()";
        let mut all: Vec<Operator> = signature.bounds.iter().flat_map(Operator::of).collect();
        all.retain(|it| {
            signature.applies(it.name)
                && (is_carrier(&it.left) || is_carrier(&it.right))
                && [&it.left, &it.right, &it.output]
                    .into_iter()
                    .all(has_shadow)
        });
        let conversion = |left: &Type| {
            let (rt, output) = (runtime(), signature.converted_to(left)?.clone());
            let right = parse_quote!(#rt::Making<#rt::op::From, #output>);
            (signature.applies("From")).then(|| Operator {
                name: "From",
                left: left.clone(),
                right,
                output,
            })
        };
        all.extend(carriers.iter().filter_map(conversion));
        let sum = |term: &Type| {
            let rt = runtime();
            (signature.is_summed(term) && signature.applies("Sum")).then(|| Operator {
                name: "Sum",
                left: parse_quote!(#rt::alloc::vec::IntoIter<#term>),
                right: parse_quote!(#rt::Making<#rt::op::Sum, #term>),
                output: term.clone(),
            })
        };
        all.extend(carriers.iter().filter_map(sum));
        all.sort_by_cached_key(Operator::key);
        all.dedup_by_key(|it| it.key());
        all
    }

    fn key(&self) -> (&'static str, String, String) {
        (
            self.name,
            types::spelling(&self.left),
            types::spelling(&self.right),
        )
    }

    fn of(Bound { on, by }: &Bound) -> Vec<Operator> {
        let given = types::type_arguments(by).next();
        let operator = |name: &'static str| {
            let (unit, is_own): (Type, _) = (parse_quote!(()), by.ident == name);
            let output = match () {
                _ if name.ends_with("Assign") => &unit,
                _ if is_own => written_output(&by.arguments)?,
                _ => on,
            };
            let right = if name == "Neg" {
                &unit
            } else {
                given.unwrap_or(on)
            };
            (is_own || given.is_none()).then(|| Operator {
                name,
                left: on.clone(),
                right: right.clone(),
                output: output.clone(),
            })
        };
        known::operators_of(&by.ident.to_string())
            .into_iter()
            .filter_map(operator)
            .collect()
    }

    pub fn assigns(&self) -> bool {
        self.name.ends_with("Assign")
    }

    /// Whether it has one operand, and the right one only names the result.
    fn makes(&self) -> bool {
        matches!(self.name, "From" | "Sum")
    }

    /// Its siblings exist for shadows of this kind, and take those of the operands.
    pub fn predicates(&self, kind: &TokenStream, owner: OwnerKind) -> Vec<WherePredicate> {
        let (rt, marker) = (runtime(), format_ident!("{}", self.name));
        let Self {
            left,
            right,
            output,
            ..
        } = self;
        let shadow =
            |ty: &Type, kind: &TokenStream| quote!(<#ty as #rt::Differentiable>::Shadow<#kind>);
        let shapes = |kind: &TokenStream| {
            let unit = parse_quote!(());
            let right = if self.makes() { &unit } else { right };
            let [left, right] = [left, right].map(|ty| shadow(ty, kind));
            let left = match self.assigns() {
                true => quote!(#rt::Mutable<#rt::Value<#left>>),
                false => quote!(#rt::Value<#left>),
            };
            (left, quote!(#rt::Value<#right>), shadow(output, kind))
        };
        let mut marker = quote!(#rt::op::#marker);
        // Calls infer a free function's types. On an impl, rustc fails to match such a bound with its trait's.
        if owner == OwnerKind::Module {
            marker = quote!(<#left as #rt::Known<<#right as #rt::Known<#marker>>::Then>>::Then);
        }
        let (subject, operands) = match self.assigns() {
            true => (
                quote!(for<'__target> #marker),
                quote!(&'__target mut #left, #right),
            ),
            false if self.makes() => (quote!(#output), quote!(#left, #right)),
            false => (marker, quote!(#left, #right)),
        };
        let (left, right, result) = shapes(kind);
        let common = quote!(Output = #output, Left = #left, Right = #right);
        let mut bounds = vec![quote!(ForwardOp<#operands, #kind, #common, Tangent = #result>)];
        if is_single(kind) {
            bounds.push(quote!(ReverseOp<#operands, #common, Seed = #result>));
        } else if kind.to_string() == dual().to_string() {
            let (left, right, tangent) = shapes(&single());
            bounds = vec![quote! {
                SecondOp<#operands, #common, Seed = #result, TangentLeft = #left, TangentRight = #right, Tangent = #tangent>
            }];
        }
        bounds
            .iter()
            .map(|bound| parse_quote!(#subject: #rt::#bound))
            .collect()
    }
}

fn written_output(arguments: &PathArguments) -> Option<&Type> {
    let PathArguments::AngleBracketed(angled) = arguments else {
        return None;
    };
    angled.args.iter().find_map(|argument| match argument {
        GenericArgument::AssocType(output) => Some(&output.ty),
        _ => None,
    })
}
