//! The update rules.

use autodiff_runtime::Real;
use autodiff_runtime::num_traits::Float;

/// An update rule: [`Sgd`], [`Adam`] or [`AdamW`]. Other crates cannot implement it.
pub trait Method: UpdateRule {}

/// Seals [`Method`]. A bound on that still reaches these items, so each is hidden.
pub trait UpdateRule {
    /// PyTorch's names for what is remembered about each float.
    #[doc(hidden)]
    const MOMENTS: &[&str];

    #[doc(hidden)]
    fn rate(&self) -> f64;
    #[doc(hidden)]
    fn set_rate(&mut self, rate: f64);
    #[doc(hidden)]
    fn update<F: Real>(&self, part: Part<'_, F>);
}

/// Floats of one parameter, with their gradient and moments.
pub struct Part<'a, F> {
    pub values: &'a mut [F],
    pub gradient: &'a [F],
    /// Those beyond [`UpdateRule::MOMENTS`] are empty.
    pub moments: [&'a mut [F]; 2],
    /// The number of this step, from one.
    pub step: u64,
}

#[track_caller]
pub fn non_negative(what: &str, value: f64) -> f64 {
    assert!(value >= 0.0, "{what} must be zero or more, but is {value}");
    value
}

/// A factor of zero turns the term off, even where it is infinite.
#[inline]
fn plus_scaled<F: Real>(base: F, factor: F, term: F) -> F {
    if factor.is_zero() {
        base
    } else {
        base + factor * term
    }
}

/// Stochastic gradient descent, as `torch.optim.SGD`. A setting out of range panics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sgd {
    rate: f64,
    momentum: f64,
    weight_decay: f64,
}

impl Sgd {
    /// With this learning rate, and neither momentum nor weight decay.
    #[track_caller]
    pub fn new(rate: f64) -> Self {
        Self {
            rate: non_negative("the learning rate", rate),
            momentum: 0.0,
            weight_decay: 0.0,
        }
    }

    /// Steps along `velocity = momentum * velocity + gradient`.
    #[must_use]
    #[track_caller]
    pub fn momentum(mut self, momentum: f64) -> Self {
        self.momentum = non_negative("the momentum", momentum);
        self
    }

    /// Adds `decay` times each parameter to its gradient.
    #[must_use]
    #[track_caller]
    pub fn weight_decay(mut self, decay: f64) -> Self {
        self.weight_decay = non_negative("the weight decay", decay);
        self
    }
}

impl Method for Sgd {}

impl UpdateRule for Sgd {
    const MOMENTS: &[&str] = &["momentum_buffer"];

    fn rate(&self) -> f64 {
        self.rate
    }

    fn set_rate(&mut self, rate: f64) {
        self.rate = rate;
    }

    fn update<F: Real>(&self, part: Part<'_, F>) {
        let [rate, momentum, decay] =
            [self.rate, self.momentum, self.weight_decay].map(F::real_from_f64);
        let [velocities, _] = part.moments;
        for ((value, &gradient), velocity) in
            part.values.iter_mut().zip(part.gradient).zip(velocities)
        {
            *velocity = plus_scaled(plus_scaled(gradient, decay, *value), momentum, *velocity);
            *value -= rate * *velocity;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct AdamSettings {
    rate: f64,
    betas: [f64; 2],
    epsilon: f64,
    weight_decay: f64,
}

impl AdamSettings {
    fn update<F: Real>(&self, part: Part<'_, F>, is_decoupled: bool) {
        let (decay, retained) = match is_decoupled {
            true => (0.0, 1.0 - self.rate * self.weight_decay),
            false => (self.weight_decay, 1.0),
        };
        let biases = self
            .betas
            .map(|beta| 1.0 - Float::powf(beta, part.step as f64));
        let [decay, retained, epsilon] = [decay, retained, self.epsilon].map(F::real_from_f64);
        let rate = F::real_from_f64(self.rate / biases[0]);
        let unbias = F::real_from_f64(1.0 / Float::sqrt(biases[1]));
        let [mean_share, square_share] = self.betas.map(|beta| F::real_from_f64(1.0 - beta));
        let square_retained = F::real_from_f64(self.betas[1]);

        let [means, squares] = part.moments;
        let floats = part.values.iter_mut().zip(part.gradient);
        for ((value, &gradient), (mean, square)) in floats.zip(means.iter_mut().zip(squares)) {
            let gradient = plus_scaled(gradient, decay, *value);
            *mean += mean_share * (gradient - *mean);
            *square = square_retained * *square + square_share * gradient * gradient;
            *value = retained * *value - rate * *mean / (square.sqrt() * unbias + epsilon);
        }
    }
}

macro_rules! adam {
    ($(#[$summary:meta])* $name:ident, weight_decay: $decay:literal, is_decoupled: $is_decoupled:literal) => {
        $(#[$summary])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name(AdamSettings);

        impl $name {
            /// With this learning rate, and PyTorch's defaults for the rest.
            #[track_caller]
            pub fn new(rate: f64) -> Self {
                let rate = non_negative("the learning rate", rate);
                Self(AdamSettings { rate, betas: [0.9, 0.999], epsilon: 1e-8, weight_decay: $decay })
            }

            /// How much each step retains of the means of the gradient and of its square: 0.9 and 0.999 by default.
            #[must_use]
            #[track_caller]
            pub fn betas(mut self, first: f64, second: f64) -> Self {
                for beta in [first, second] {
                    assert!((0.0..1.0).contains(&beta), "a beta must be in 0..1, but is {beta}");
                }
                self.0.betas = [first, second];
                self
            }

            /// What is added to the denominator: 1e-8 by default.
            #[must_use]
            #[track_caller]
            pub fn epsilon(mut self, epsilon: f64) -> Self {
                self.0.epsilon = non_negative("epsilon", epsilon);
                self
            }

            #[doc = concat!("The weight decay: ", $decay, " by default.")]
            #[must_use]
            #[track_caller]
            pub fn weight_decay(mut self, decay: f64) -> Self {
                self.0.weight_decay = non_negative("the weight decay", decay);
                self
            }
        }

        impl Method for $name {}

        impl UpdateRule for $name {
            const MOMENTS: &[&str] = &["exp_avg", "exp_avg_sq"];

            fn rate(&self) -> f64 {
                self.0.rate
            }

            fn set_rate(&mut self, rate: f64) {
                self.0.rate = rate;
            }

            fn update<F: Real>(&self, part: Part<'_, F>) {
                self.0.update(part, $is_decoupled);
            }
        }
    };
}

adam! {
    /// As `torch.optim.Adam`: weight decay is added to the gradient. A setting out of range panics.
    Adam, weight_decay: 0.0, is_decoupled: false
}

adam! {
    /// As `torch.optim.AdamW`: weight decay shrinks the parameters directly. A setting out of range panics.
    AdamW, weight_decay: 0.01, is_decoupled: true
}
