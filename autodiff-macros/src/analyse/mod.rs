//! What the emitter needs to know about a program, and the clean-ups that come first.

mod blank;
mod bundles;
mod checkpoints;
mod fusion;
mod jumps;
mod kernel;
mod numbering;
mod pointers;
mod saves;
mod single_use;
mod useful;

pub use blank::mark_blank_shadows;
pub use bundles::spare_copies_into_bundles;
pub use checkpoints::ignore_checkpoints;
pub use fusion::{Condition, Fusion};
pub use jumps::nest_after_jumps;
pub use kernel::{Access, Kernel, Role};
pub use pointers::{follow_exclusive_references, follow_shared_references};
pub use saves::{Factor, Path, Saves, Slot, factor};
pub use single_use::SingleUses;
pub use useful::{keep_only_paths, prune};
