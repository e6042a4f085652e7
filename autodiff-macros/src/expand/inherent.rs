//! The members that an inherent method gains.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Block, Visibility};

use super::sibling::Siblings;
use super::{Errors, attributes, guards};
use crate::second_names::{SecondName, receiver_of};
use crate::signature::{Options, Owner, Signature};

pub struct Method<'a> {
    pub attrs: &'a [Attribute],
    pub visibility: &'a Visibility,
    pub written: &'a syn::Signature,
    pub body: &'a Block,
    pub options: &'a Options,
    pub owner: &'a Owner,
}

#[derive(Default)]
pub struct Members {
    pub code: TokenStream,
    pub signatures: Vec<Signature>,
}

impl Members {
    pub fn add(&mut self, method: &Method, errors: &mut Errors) {
        let Some(second) = SecondName::of(method.written, method.body) else {
            return self.add_siblings(method, errors);
        };
        // The copy reports what is wrong. A builder that changes no float also has a lens.
        if second == SecondName::WithoutResult {
            let (mut lens, mut unreported) = (Members::default(), Errors::default());
            lens.add_siblings(method, &mut unreported);
            if unreported.is_empty() {
                self.code.extend(lens.code);
                self.signatures.extend(lens.signatures);
            }
        }

        let (mut written, mut body) = (method.written.clone(), method.body.clone());
        second.rewrite(&mut written, &mut body);
        let (attributes, visibility) = (attributes::for_sibling(method.attrs), method.visibility);
        self.code
            .extend(quote!(#attributes #visibility #written #body));
        if second == SecondName::WithoutResult {
            let name = receiver_of(&method.written.ident);
            self.code.extend(
                quote!(#attributes #[inline] #visibility fn #name(&mut self) -> &mut Self { self }),
            );
        }
        let copy = Method {
            written: &written,
            body: &body,
            ..*method
        };
        self.add_siblings(&copy, errors);
    }

    fn add_siblings(&mut self, method: &Method, errors: &mut Errors) {
        let Method {
            attrs, visibility, ..
        } = *method;
        let Some(signature) =
            super::read_signature(method.written, method.options, method.owner, errors)
        else {
            return;
        };
        self.code
            .extend(guards::mark_annotated(&signature, attrs, visibility));
        let mut siblings = Siblings::new(signature, attrs, visibility.clone());
        self.code.extend(siblings.define(method.body, errors));
        self.signatures.push(siblings.signature);
    }
}
