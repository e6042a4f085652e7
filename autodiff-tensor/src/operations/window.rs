//! The sliding windows behind convolution and pooling.

use crate::Tensor;
use crate::array::layout;
use crate::derivatives::form::{Discrete, Fixed, Whole};
use crate::derivatives::primitive::{linear, primitives};

primitives! {
    /// From `[batch, channels, height, width]` to `[batch, channels, window's elements, rows, columns]`.
    pub(crate) fn patches(
        &self as Whole,
        operation: &str as Fixed,
        window: [usize; 2] as Fixed,
        stride: usize as Fixed,
        padding: usize as Fixed
    ) -> Self as Whole {
        let windows = Windows::new(operation, self.shape(), window, stride, padding);
        let read = move |x: &Self| {
            let (image, mut patches): (&[F], _) = (&x.flat(), Self::zeros(&windows.shape()));
            let values = patches.values_mut();
            windows.for_each_run(|from, to, len| {
                values[to..][..len]
                    .iter_mut()
                    .zip(image[from..].iter().step_by(stride))
                    .for_each(|(value, &pixel)| *value = pixel);
            });
            patches
        };
        linear(self, read, move |seed, sum| {
            let (image, terms): (_, &[F]) = (sum.dense(&windows.image).values_mut(), &seed.flat());
            windows.for_each_run(|from, to, len| {
                image[from..]
                    .iter_mut()
                    .step_by(stride)
                    .zip(&terms[to..][..len])
                    .for_each(|(sum, &term)| *sum += term);
            });
        })
    }

    /// The height and the width of `weight`, if it can be convolved with `self`.
    pub(crate) fn kernel_size(
        &self as Fixed,
        weight: &Tensor<F> as Fixed
    ) -> [usize; 2] as Discrete<[autodiff_runtime::NoGradient; 2]> {
        match (self.shape(), weight.shape()) {
            (&[_, channels, _, _], &[_, inputs, height, width]) if channels == inputs => {
                ([height, width], ())
            }
            (image, weight) => layout::mismatch("conv2d", image, weight),
        }
    }
}

#[derive(Clone, Copy)]
struct Windows {
    image: [usize; 4],
    window: [usize; 2],
    /// How many windows fit down and across.
    counts: [usize; 2],
    stride: usize,
    padding: usize,
}

impl Windows {
    #[track_caller]
    fn new(
        operation: &str,
        shape: &[usize],
        window: [usize; 2],
        stride: usize,
        padding: usize,
    ) -> Self {
        let Ok(image) = <[usize; 4]>::try_from(shape) else {
            panic!(
                "`{operation}` needs the shape [batch, channels, height, width], but got {shape:?}"
            )
        };
        assert!(stride > 0, "`{operation}` got a stride of 0");
        let fits = (0..2).all(|axis| (1..=image[axis + 2] + 2 * padding).contains(&window[axis]));
        assert!(
            fits,
            "`{operation}` cannot fit a window of {window:?} into the shape {shape:?}, padded by {padding}"
        );
        let counts = [0, 1].map(|axis| (image[axis + 2] + 2 * padding - window[axis]) / stride + 1);
        Self {
            image,
            window,
            counts,
            stride,
            padding,
        }
    }

    fn shape(&self) -> [usize; 5] {
        [
            self.image[0],
            self.image[1],
            self.window[0] * self.window[1],
            self.counts[0],
            self.counts[1],
        ]
    }

    /// The windows along `axis` whose element at `offset` is not in the padding.
    fn inside(&self, axis: usize, offset: usize) -> std::ops::Range<usize> {
        let first_from = |position: usize| position.saturating_sub(offset).div_ceil(self.stride);
        first_from(self.padding)
            ..first_from(self.padding + self.image[axis + 2]).min(self.counts[axis])
    }

    /// Calls `each(start in the image, start in the patches, length)` for every row of the patches.
    fn for_each_run(&self, mut each: impl FnMut(usize, usize, usize)) {
        let ([batch, channels, height, width], [_, _, elements, rows, columns]) =
            (self.image, self.shape());
        for plane in 0..batch * channels {
            for element in 0..elements {
                let (down, across) = (element / self.window[1], element % self.window[1]);
                let run = self.inside(1, across);
                for row in self.inside(0, down).filter(|_| !run.is_empty()) {
                    let (y, x) = (
                        row * self.stride + down - self.padding,
                        run.start * self.stride + across - self.padding,
                    );
                    let to = ((plane * elements + element) * rows + row) * columns + run.start;
                    each((plane * height + y) * width + x, to, run.len());
                }
            }
        }
    }
}
