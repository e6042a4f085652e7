//! The methods of rayon's iterators.

#[derive(Clone, Copy, PartialEq)]
pub enum RayonMethod {
    Source,
    /// It begins a chain that is not followed.
    OtherBeginning,
    /// It chooses or groups items without looking at them.
    TransparentAdapter,
    /// After it, rayon no longer knows where an item lies.
    UncountedAdapter,
    OtherAdapter,
    /// A consumer whose result has no derivative.
    Observer,
}

impl RayonMethod {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "par_iter" | "into_par_iter" | "par_chunks" | "par_chunks_exact" | "par_windows" => {
                Self::Source
            }
            "par_iter_mut"
            | "par_chunks_mut"
            | "par_chunks_exact_mut"
            | "par_rchunks"
            | "par_rchunks_mut"
            | "par_rchunks_exact"
            | "par_rchunks_exact_mut"
            | "par_array_windows"
            | "par_chunk_by"
            | "par_chunk_by_mut"
            | "par_split"
            | "par_split_mut"
            | "par_split_inclusive"
            | "par_split_inclusive_mut"
            | "par_drain"
            | "par_bridge"
            | "par_extend"
            | "par_sort"
            | "par_sort_by"
            | "par_sort_by_key"
            | "par_sort_by_cached_key"
            | "par_sort_unstable"
            | "par_sort_unstable_by"
            | "par_sort_unstable_by_key" => Self::OtherBeginning,
            "with_min_len" | "with_max_len" | "rev" | "skip" | "take" | "step_by" => {
                Self::TransparentAdapter
            }
            "filter"
            | "filter_map"
            | "flat_map"
            | "flat_map_iter"
            | "flatten"
            | "flatten_iter"
            | "fold"
            | "fold_with"
            | "try_fold"
            | "try_fold_with"
            | "positions"
            | "while_some"
            | "take_any"
            | "skip_any"
            | "take_any_while"
            | "skip_any_while"
            | "by_exponential_blocks"
            | "by_uniform_blocks" => Self::UncountedAdapter,
            "map"
            | "zip"
            | "zip_eq"
            | "enumerate"
            | "copied"
            | "cloned"
            | "fold_chunks"
            | "fold_chunks_with"
            | "map_with"
            | "map_init"
            | "inspect"
            | "update"
            | "chain"
            | "chunks"
            | "interleave"
            | "interleave_shortest"
            | "intersperse"
            | "panic_fuse" => Self::OtherAdapter,
            "any" | "all" | "count" | "len" | "position_any" | "position_first"
            | "position_last" => Self::Observer,
            _ => return None,
        })
    }

    pub fn begins_chain(self) -> bool {
        matches!(self, Self::Source | Self::OtherBeginning)
    }

    pub fn adapts(self) -> bool {
        !self.begins_chain() && self != Self::Observer
    }
}
