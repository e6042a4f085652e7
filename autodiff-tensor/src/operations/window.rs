//! The sliding windows behind pooling.

use crate::Tensor;
use crate::array::threads;
use crate::array::windows::{Steps, Track, Windows};
use crate::derivatives::form::{Fixed, Whole};
use crate::derivatives::primitive::{Linear, primitives};
use autodiff_runtime::Real;

primitives! {
    /// From `[batch, channels, height, width]` to `[batch, channels, window's elements, rows, columns]`.
    /// The padding is such that it never wins if `is_for_maximum`, and zero otherwise.
    pub(crate) fn patches(
        &self as Whole,
        operation: &str as Fixed,
        size: usize as Fixed,
        steps: [usize; 2] as Fixed,
        is_for_maximum: bool as Fixed
    ) -> Self as Whole {
        let [stride, padding] = steps;
        assert!(
            padding <= size / 2,
            "`{operation}` got a padding of {padding}, more than half of its window of {size}"
        );
        let windows = Windows::new(operation, self.shape(), [size; 2], Steps { stride, padding, dilation: 1 });
        let rule = Linear::new(
            move |x| read(&windows, x, F::zero()),
            move |seed, sum| add_back(&windows, &seed.flat(), sum.dense(&windows.image).values_mut()),
        );
        let border = if is_for_maximum { F::neg_infinity() } else { F::zero() };
        (read(&windows, self, border), rule)
    }
}

fn tracks(windows: &Windows) -> Vec<Option<Track>> {
    (0..windows.elements())
        .map(|element| windows.track(element, 0..windows.counts[0]))
        .collect()
}

fn read<F: Real>(windows: &Windows, images: &Tensor<F>, border: F) -> Tensor<F> {
    let ([batch, channels, ..], [rows, columns]) = (windows.image, windows.counts);
    let (images, tracks): (&[F], _) = (&images.flat(), tracks(windows));
    let per_plane = windows.elements() * windows.positions();
    Tensor::written(
        &[batch, channels, windows.elements(), rows, columns],
        |patches| {
            let threads = threads::for_elements(patches.len());
            threads::split(patches, per_plane, threads, &|first, patches| {
                for (plane, patches) in (first..).zip(patches.chunks_mut(per_plane)) {
                    patches.fill(border);
                    for (track, values) in
                        tracks.iter().zip(patches.chunks_mut(windows.positions()))
                    {
                        track.iter().for_each(|track| {
                            track.read(&images[plane * windows.pixels()..], values)
                        });
                    }
                }
            });
        },
    )
}

fn add_back<F: Real>(windows: &Windows, patches: &[F], images: &mut [F]) {
    let (tracks, per_plane) = (tracks(windows), windows.elements() * windows.positions());
    threads::split(
        images,
        windows.pixels(),
        threads::for_elements(patches.len()),
        &|first, images| {
            for (plane, sums) in (first..).zip(images.chunks_mut(windows.pixels())) {
                for (track, terms) in tracks
                    .iter()
                    .zip(patches[plane * per_plane..].chunks(windows.positions()))
                {
                    track.iter().for_each(|track| track.add_back(terms, sums));
                }
            }
        },
    );
}
