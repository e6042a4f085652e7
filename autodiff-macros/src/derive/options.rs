//! What `#[differentiable(..)]` says about a field or a variant.

use syn::{Attribute, LitStr};

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Skip,
    Buffer,
}

#[derive(Default)]
pub struct Options {
    pub mark: Option<Mark>,
    pub rename: Option<LitStr>,
}

impl Options {
    pub fn of_field(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut options = Self::default();
        for attribute in ours(attributes) {
            attribute.parse_nested_meta(|meta| {
                let mark = match meta.path.get_ident() {
                    Some(word) if word == "skip" => Mark::Skip,
                    Some(word) if word == "buffer" => Mark::Buffer,
                    Some(word) if word == "rename" => {
                        return match options.rename.replace(meta.value()?.parse()?) {
                            Some(_) => Err(meta.error("there is already a `rename`")),
                            None => Ok(()),
                        };
                    }
                    _ => return Err(meta.error("expected `skip`, `buffer` or `rename = \"..\"`")),
                };
                match options.mark.replace(mark) {
                    Some(other) if other != mark => Err(meta
                        .error("choose one: a `buffer` is saved, and a field with `skip` is not")),
                    _ => Ok(()),
                }
            })?;
        }
        match options {
            Self {
                mark: Some(Mark::Skip),
                rename: Some(name),
            } => Err(syn::Error::new(
                name.span(),
                "a field with `skip` is not in files, so it has no name there; to save it, use `buffer`",
            )),
            options => Ok(options),
        }
    }

    /// The `rename` of a variant.
    pub fn of_variant(attributes: &[Attribute]) -> syn::Result<Option<LitStr>> {
        let options = Self::of_field(attributes)?;
        match (options.mark, ours(attributes).next()) {
            (Some(Mark::Buffer), Some(attribute)) => Err(misplaced(attribute)),
            _ => Ok(options.rename),
        }
    }

    /// Refuses what would leave state unsaved, or under another name, without a word.
    pub fn check_type(attributes: &[Attribute]) -> syn::Result<()> {
        let options = Self::of_field(attributes).unwrap_or_default();
        let is_about_files = options.mark == Some(Mark::Buffer) || options.rename.is_some();
        match ours(attributes).next() {
            Some(attribute) if is_about_files => Err(misplaced(attribute)),
            _ => Ok(()),
        }
    }
}

fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    (attributes.iter()).filter(|attribute| attribute.path().is_ident("differentiable"))
}

fn misplaced(attribute: &Attribute) -> syn::Error {
    syn::Error::new_spanned(attribute, "this attribute belongs on a field")
}

#[cfg(test)]
mod tests {
    use super::{Mark, Options};
    use syn::parse_quote;

    #[test]
    fn a_buffer_may_be_renamed() {
        let attributes = [parse_quote!(#[differentiable(buffer, rename = "self")])];
        let options = Options::of_field(&attributes).unwrap();
        assert!(options.mark == Some(Mark::Buffer));
        assert_eq!(options.rename.unwrap().value(), "self");
    }

    #[test]
    fn contradictions_are_refused() {
        for (attribute, cause) in [
            (parse_quote!(#[differentiable(skip, buffer)]), "choose one"),
            (
                parse_quote!(#[differentiable(skip, rename = "a")]),
                "use `buffer`",
            ),
            (
                parse_quote!(#[differentiable(rename = "a", rename = "b")]),
                "already",
            ),
            (
                parse_quote!(#[differentiable(bufer)]),
                "expected `skip`, `buffer`",
            ),
        ] {
            let error = Options::of_field(&[attribute]).err().unwrap();
            assert!(error.to_string().contains(cause), "{error}");
        }
        assert!(Options::check_type(&[parse_quote!(#[differentiable(buffer)])]).is_err());
    }
}
