//! Expands `#[differentiate]`: the item stays as written, and gains hidden *siblings*, one per
//! mode, around the bodies that the compiler produces.

mod arithmetic;
mod associated;
pub mod attributes;
mod bounds;
mod demands;
pub mod entry;
pub mod function;
mod getter;
mod guards;
mod impls;
mod inherent;
pub mod members;
pub mod names;
pub mod nested;
mod objects;
mod operators;
mod outline;
pub mod ports;
mod receiver;
pub mod sibling;
mod survey;
mod traits;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Item};

use crate::checkpoint_marks;
use crate::library_path::library;
use crate::signature::{Options, Owner, Signature};

use outline::Outline;

pub use attributes::allow_lints;

pub fn differentiate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let (mut errors, (outline, item)) = (Errors::default(), outline::split(item));
    let library = library();
    let attribute = quote!(#[#library::differentiate(#arguments)]);
    let options = errors
        .check(Options::parse(arguments.clone()))
        .unwrap_or_default();
    let survey = match survey::survey(item.clone()) {
        Ok(survey) => survey,
        Err(error) => return [item, error.into_compile_error()].into_iter().collect(),
    };
    let has_marks = survey.has_attributes_inside && checkpoint_marks::are_in(item.clone());
    let visible = |parsed| {
        if survey.has_invisible_groups {
            crate::grouping::make_visible(parsed)
        } else {
            parsed
        }
    };
    let expanded = match syn::parse2(item.clone()).map(visible) {
        Ok(_) if options.skip => item,
        Ok(parsed)
            if survey.has_attributes_inside
                && let Some(copies) = crate::conditional::split(&parsed, &attribute) =>
        {
            return copies;
        }
        Ok(Item::Fn(function))
            if matches!(outline, Outline::NotAsked)
                && !survey.has_attributes_inside
                && !survey.has_invisible_groups
                && outline::may_help(&function.block)
                && let Some(signature) = function::free_signature(&function, &options)
                && let Some(request) = outline::request(&function, &signature, &arguments) =>
        {
            return request;
        }
        Ok(Item::Fn(function)) => function::expand(&function, &options, outline, &mut errors),
        Ok(Item::Impl(block)) => impls::expand(block, &options, &mut errors),
        Ok(Item::Trait(declaration)) => traits::expand(declaration, &options, &mut errors),
        Ok(other) => {
            errors.push(Error::new(Span::call_site(), misplaced(&other)));
            item
        }
        // rustc has a better message for a syntax error.
        Err(_) => item,
    };
    let expanded = if has_marks {
        checkpoint_marks::remove(expanded)
    } else {
        expanded
    };
    let errors = errors.into_tokens();
    quote!(#expanded #errors)
}

/// Reads a signature. If only the options are at fault, goes on without them, so that callers
/// still find the siblings.
pub fn read_signature(
    written: &syn::Signature,
    options: &Options,
    owner: &Owner,
    errors: &mut Errors,
) -> Option<Signature> {
    errors
        .check(Signature::new(written, options, owner))
        .or_else(|| {
            let mut wrt = options.wrt.clone()?;
            let everything = Signature::new(written, &Options::default(), owner).ok()?;
            wrt.retain(|name| everything.differentiated().any(|param| param.name == *name));
            wrt.sort();
            wrt.dedup();
            let wrt = (!wrt.is_empty()).then_some(wrt);
            Signature::new(
                written,
                &Options {
                    wrt,
                    ..options.clone()
                },
                owner,
            )
            .ok()
        })
}

fn misplaced(item: &Item) -> &'static str {
    match item {
        Item::Struct(_) | Item::Enum(_) => "a type takes #[derive(Differentiable)] instead",
        Item::Verbatim(_) => "put #[differentiate] on the whole trait, not on one of its methods",
        _ => "#[differentiate] goes on a function, a method, an `impl` block or a trait",
    }
}

/// Collects errors, so that expansion goes on and all of them are reported together.
#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn check<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(Error::into_compile_error).collect()
    }
}
