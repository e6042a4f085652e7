//! GradBench's problems. In each folder, `function.rs` is the differentiated code, `mod.rs` makes
//! or reads its data, and `by_hand.rs` is the hand-written adjoint that it competes with.

#[cfg(feature = "ba")]
pub mod ba;
#[cfg(feature = "det")]
mod det;
#[cfg(feature = "gmm")]
mod gmm;
mod hello;
#[cfg(feature = "kmeans")]
mod kmeans;
#[cfg(feature = "llsq")]
mod llsq;
#[cfg(feature = "lse")]
mod lse;
#[cfg(feature = "lstm")]
mod lstm;
#[cfg(feature = "nested")]
mod nested;
#[cfg(feature = "ode")]
mod ode;

use crate::problem::Workload;
use crate::protocol::Module;

pub const MODULES: &[Module] = &[
    hello::MODULE,
    #[cfg(feature = "gmm")]
    gmm::MODULE,
    #[cfg(feature = "lstm")]
    lstm::MODULE,
    #[cfg(feature = "llsq")]
    llsq::MODULE,
    #[cfg(feature = "lse")]
    lse::MODULE,
    #[cfg(feature = "ode")]
    ode::MODULE,
    #[cfg(feature = "det")]
    det::MODULE,
    #[cfg(feature = "ba")]
    ba::MODULE,
    #[cfg(feature = "kmeans")]
    kmeans::MODULE,
    #[cfg(feature = "nested")]
    nested::PARTICLE,
    #[cfg(feature = "nested")]
    nested::SADDLE,
];

pub const WORKLOADS: &[&[Workload]] = &[
    #[cfg(feature = "gmm")]
    gmm::WORKLOADS,
    #[cfg(feature = "lstm")]
    lstm::WORKLOADS,
    #[cfg(feature = "llsq")]
    llsq::WORKLOADS,
    #[cfg(feature = "lse")]
    lse::WORKLOADS,
    #[cfg(feature = "ode")]
    ode::WORKLOADS,
    #[cfg(feature = "det")]
    det::WORKLOADS,
    #[cfg(feature = "ba")]
    ba::WORKLOADS,
    #[cfg(feature = "kmeans")]
    kmeans::WORKLOADS,
];
