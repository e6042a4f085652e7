//! The adapters and consumers of iterators.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use super::row::{Call, Row, rows};

pub const ROWS: &[Row] = rows! {
    |Call { span, .. }|
    enumerate | rev | skip: [Adapter, Regular];
    step_by: [Adapter, Regular, DropsFromBack];
    chain | cycle | flat_map | scan: [Adapter];
    map | flatten | by_ref | fuse | peekable: [SharedAdapter];
    zip: [SharedAdapter, Regular, DropsFromBack];
    take: [SharedAdapter, Regular, DropsFromBack, Ends];
    copied | cloned: [SharedAdapter, Regular];
    values | keys | chars | bytes | lines: [GivesIterator];
    sum | product | collect: [Consumer];
    rposition | size_hint | contains | is_sorted: [ObservesItems];
    len: [ObservesItems, Resumes];
    next | next_back | peek: [Resumes];
    filter | filter_map | take_while | skip_while | map_while | scan | successors: [DecidesLength];
    skip | step_by | flat_map | flatten | peekable | cycle | inspect: [BlursLength];
    map | enumerate | copied | cloned | filter | filter_map | sum | product | fold | for_each: [Folds];

    filter: [SharedAdapter], Item(f) =>
        quote_spanned!(span=> let wanted: bool = f(&item); if !wanted { continue; } item);
    take_while: [Adapter, Ends], Item(f) =>
        quote_spanned!(span=> let wanted: bool = f(&item); if !wanted { break; } item);
    skip_while: [Adapter], Item(f) =>
        quote_spanned!(span=> if state { let skips: bool = f(&item); if skips { continue; } state = false; } item);
    filter_map: [Adapter], Item(f) => quote_spanned!(span=> let Some(next) = f(item) else { continue }; next);
    map_while: [Adapter, Ends], Item(f) => quote_spanned!(span=> let Some(next) = f(item) else { break }; next);
    inspect: [SharedAdapter], Item(f) => quote_spanned!(span=> f(&item); item);
    // `zip`, with a closure for the `next` of its second side.
    __zip_with: [], Item(f) => quote_spanned!(span=> let Some(other) = f() else { break }; (item, other));

    fold: [Consumer], Items(a, f) =>
        quote_spanned!(span=> let mut folded = a; for __passed in items { folded = f(folded, __passed); } folded);
    rfold: [Consumer], Items(a, f) => quote_spanned!(span=> items.rev().fold(a, f));
    for_each: [Consumer], Items(f) => quote_spanned!(span=> for __passed in items { f(__passed); });
    count: [Consumer, ObservesItems], Items() =>
        quote_spanned!(span=> let mut count = 0usize; for _ in items { count += 1; } count);
    last: [], Items() => quote_spanned!(span=> let mut last = None; for item in items { last = Some(item); } last);
    reduce: [Consumer], Items(f) => quote_spanned!(span=> let mut folded = None;
        for item in items {
            __plain!(__rt::holds(&folded, &item));
            folded = Some(match folded { Some(so_far) => f(so_far, item), None => item });
        }
        folded);
    try_fold: [Consumer, Resumes], Items(a, f) => quote_spanned!(span=> 'tried: {
        let mut folded = a;
        for __passed in items {
            let attempt = f(folded, __passed);
            match __view!(__rt::try_step(attempt), Some(attempt[0])) {
                Ok(next) => folded = next,
                Err(failed) => break 'tried failed,
            }
        }
        __view!(__rt::FromSuccess::from_success(folded), Some(folded))
    });
    max_by: [Consumer], Items(f) => keep_best(span, quote_spanned!(span=> __rt::compare(old, &item, f).is_le()));
    min_by: [Consumer], Items(f) => keep_best(span, quote_spanned!(span=> __rt::compare(old, &item, f).is_gt()));
    max_by_key: [Consumer], Items(f) => keep_best_key(span, quote_spanned!(span=> best_key <= key));
    min_by_key: [Consumer], Items(f) => keep_best_key(span, quote_spanned!(span=> best_key > key));
    max: [], Items() => keep_best(span, quote_spanned!(span=> *old <= item));
    min: [], Items() => keep_best(span, quote_spanned!(span=> *old > item));
    find: [Consumer, Resumes], Items(f) => quote_spanned!(span=> 'found: {
        for item in items { let is_it: bool = f(&item); if is_it { break 'found Some(item); } }
        None
    });
    find_map: [Consumer, Resumes], Items(f) =>
        quote_spanned!(span=> 'found: { for __passed in items { if let Some(it) = f(__passed) { break 'found Some(it); } } None });
    nth: [Resumes], Items(a) =>
        quote_spanned!(span=> 'found: { for item in items.skip(a) { break 'found Some(item); } None });
    position: [Consumer, ObservesItems, Resumes], Items(f) => quote_spanned!(span=> 'found: {
        for (i, item) in items.enumerate() { let is_it: bool = f(item); if is_it { break 'found Some(i); } }
        None
    });
    any: [Predicate, Consumer, ObservesItems, Resumes], Items(f) => quote_spanned!(span=> 'found: {
        for __passed in items { let is_it: bool = f(__passed); if is_it { break 'found true; } }
        false
    });
    all: [Predicate, Consumer, ObservesItems, Resumes], Items(f) => quote_spanned!(span=> 'found: {
        for __passed in items { let is_it: bool = f(__passed); if !is_it { break 'found false; } }
        true
    });
    unzip: [Consumer], Items() =>
        quote_spanned!(span=> let (mut firsts, mut seconds) = (__rt::Vec::new(), __rt::Vec::new());
            for (first, second) in items { firsts.push(first); seconds.push(second); }
            (firsts, seconds));
    // Where a written type says that the items are floats, they may be copied out of references.
    __unzip_into: [], Items() => {
        let (first, second) = (extended(span, "firsts", "first"), extended(span, "seconds", "second"));
        quote_spanned!(span=>
            let (mut firsts, mut seconds) = (__rt::Vec::new(), __rt::Vec::new());
            for (first, second) in items { #first #second }
            (firsts, seconds))
    };
    __partition_into: [], Items(f) => {
        let (yes, no) = (extended(span, "yes", "item"), extended(span, "no", "item"));
        quote_spanned!(span=>
            let (mut yes, mut no) = (__rt::Vec::new(), __rt::Vec::new());
            for item in items { let is_it: bool = f(&item); if is_it { #yes } else { #no } }
            (yes, no))
    };
    partition: [Consumer], Items(f) =>
        quote_spanned!(span=> let (mut yes, mut no) = (__rt::Vec::new(), __rt::Vec::new());
            for item in items { let is_it: bool = f(&item); if is_it { yes.push(item); } else { no.push(item); } }
            (yes, no));
};

fn extended(span: Span, list: &str, item: &str) -> TokenStream {
    let [list, item] = [list, item].map(|name| Ident::new(name, span));
    quote_spanned!(span=> __flow!(#list[#list.len()], #item); __plain!(#list.extend(::core::iter::once(#item)));)
}

fn keep_best(span: Span, replaces: TokenStream) -> TokenStream {
    quote_spanned!(span=> let mut best = None;
        for item in items {
            __plain!(__rt::holds(&best, &item));
            let replaces: bool = __plain!(match &best { Some(old) => #replaces, None => true });
            if replaces { best = Some(item); }
        }
        best)
}

fn keep_best_key(span: Span, replaces: TokenStream) -> TokenStream {
    quote_spanned!(span=> let (mut best, mut best_key) = (None, None);
        for item in items {
            __plain!(__rt::holds(&best, &item));
            let replaces: bool = __plain!({
                let key = Some(__rt::key(&item, f));
                let replaces = matches!(best_key, None) || #replaces;
                if replaces { best_key = key; }
                replaces
            });
            if replaces { best = Some(item); }
        }
        best)
}
