//! Where the sliding windows of convolution and pooling lie in an image.

use autodiff_runtime::Real;
use std::ops::Range;

/// How a window moves, alike down and across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    pub stride: usize,
    pub padding: usize,
    pub dilation: usize,
}

#[derive(Clone, Copy)]
pub struct Windows {
    pub image: [usize; 4],
    window: [usize; 2],
    /// How many windows fit down and across.
    pub counts: [usize; 2],
    steps: Steps,
}

/// What one element of the window passes over in some rows of windows, without the padding.
pub struct Track {
    /// Where it starts in a plane of the image, and among those windows.
    starts: [usize; 2],
    /// How far each moves from row to row.
    pitches: [usize; 2],
    rows: usize,
    len: usize,
    stride: usize,
}

impl Windows {
    #[track_caller]
    pub fn new(operation: &str, shape: &[usize], window: [usize; 2], steps: Steps) -> Self {
        let Steps {
            stride,
            padding,
            dilation,
        } = steps;
        let Ok(image) = <[usize; 4]>::try_from(shape) else {
            panic!(
                "`{operation}` needs the shape [batch, channels, height, width], but got {shape:?}"
            )
        };
        assert!(stride > 0, "`{operation}` got a stride of 0");
        assert!(dilation > 0, "`{operation}` got a dilation of 0");
        let count = |axis: usize| {
            let reach = window[axis].checked_sub(1)?.checked_mul(dilation)?;
            let room = padding.checked_mul(2)?.checked_add(image[axis + 2])?;
            Some(room.checked_sub(reach)?.checked_sub(1)? / stride + 1)
        };
        let (Some(rows), Some(columns)) = (count(0), count(1)) else {
            let dilated = if dilation > 1 {
                format!(", dilated by {dilation},")
            } else {
                String::new()
            };
            panic!(
                "`{operation}` cannot fit a window of {window:?}{dilated} into the shape {shape:?}, padded by {padding}"
            )
        };
        Self {
            image,
            window,
            counts: [rows, columns],
            steps,
        }
    }

    /// Of a window.
    pub fn elements(&self) -> usize {
        self.window[0] * self.window[1]
    }

    /// Of one channel of an image.
    pub fn pixels(&self) -> usize {
        self.image[2] * self.image[3]
    }

    /// The number of windows in an image.
    pub fn positions(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// `None` if it stays in the padding.
    pub fn track(&self, element: usize, rows: Range<usize>) -> Option<Track> {
        let Steps {
            stride,
            padding,
            dilation,
        } = self.steps;
        let offsets =
            [element / self.window[1], element % self.window[1]].map(|index| index * dilation);
        let [down, across] = [(0, rows.clone()), (1, 0..self.counts[1])].map(|(axis, wanted)| {
            let first_from =
                |position: usize| position.saturating_sub(offsets[axis]).div_ceil(stride);
            first_from(padding).max(wanted.start)
                ..first_from(padding + self.image[axis + 2]).min(wanted.end)
        });
        if down.is_empty() || across.is_empty() {
            return None;
        }
        let (width, columns) = (self.image[3], self.counts[1]);
        let y = down.start * stride + offsets[0] - padding;
        let x = across.start * stride + offsets[1] - padding;
        Some(Track {
            starts: [
                y * width + x,
                (down.start - rows.start) * columns + across.start,
            ],
            pitches: [stride.saturating_mul(width), columns],
            rows: down.len(),
            len: across.len(),
            stride,
        })
    }
}

impl Track {
    /// The pixels and the windows of each row.
    #[inline]
    fn runs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        (0..self.rows).map(|row| {
            let (pixel, window) = (
                self.starts[0] + row * self.pitches[0],
                self.starts[1] + row * self.pitches[1],
            );
            (
                pixel..pixel + (self.len - 1) * self.stride + 1,
                window..window + self.len,
            )
        })
    }

    /// The runs and the gaps between them as one run, if those are as wide among the pixels as among the windows.
    #[inline]
    fn span(&self) -> Option<(Range<usize>, Range<usize>)> {
        let len = (self.rows - 1) * self.pitches[1] + self.len;
        let [pixels, windows] = self.starts.map(|start| start..start + len);
        (self.stride == 1 && self.pitches[0] == self.pitches[1]).then_some((pixels, windows))
    }

    /// Column after column, since gaps are narrow.
    #[inline]
    fn clear_gaps<F: Real>(&self, span: &mut [F]) {
        for column in self.len..self.pitches[1] {
            let gap = span.iter_mut().skip(column).step_by(self.pitches[1]);
            gap.for_each(|value| *value = F::zero());
        }
    }

    /// Copies from a plane of the image to each window's place in `values`.
    #[inline]
    pub fn read<F: Real>(&self, plane: &[F], values: &mut [F]) {
        for (pixels, windows) in self.runs() {
            let (pixels, values) = (&plane[pixels], &mut values[windows]);
            match self.stride {
                1 => values.copy_from_slice(pixels),
                // With a constant stride, the loop is vectorised.
                2 => {
                    let (pairs, last) = pixels.as_chunks::<2>();
                    (values.iter_mut().zip(pairs)).for_each(|(value, pair)| *value = pair[0]);
                    values[pairs.len()] = last[0];
                }
                stride => (values.iter_mut().enumerate())
                    .for_each(|(index, value)| *value = pixels[index * stride]),
            }
        }
    }

    /// Also writes zeros for the padding.
    #[inline]
    pub fn read_padded<F: Real>(&self, plane: &[F], values: &mut [F]) {
        let Some((pixels, windows)) = self.span() else {
            values.fill(F::zero());
            return self.read(plane, values);
        };
        values[..windows.start].fill(F::zero());
        values[windows.end..].fill(F::zero());
        values[windows.clone()].copy_from_slice(&plane[pixels]);
        self.clear_gaps(&mut values[windows]);
    }

    /// The transpose of [`read`](Self::read).
    #[inline]
    pub fn add_back<F: Real>(&self, terms: &[F], plane: &mut [F]) {
        for (pixels, windows) in self.runs() {
            let (sums, terms) = (&mut plane[pixels], &terms[windows]);
            match self.stride {
                1 => super::kernels::add(sums, terms),
                stride => (terms.iter().enumerate())
                    .for_each(|(index, &term)| sums[index * stride] += term),
            }
        }
    }

    /// The same, but faster, as it may overwrite the terms of the padding.
    #[inline]
    pub fn add_back_padded<F: Real>(&self, terms: &mut [F], plane: &mut [F]) {
        let Some((pixels, windows)) = self.span() else {
            return self.add_back(terms, plane);
        };
        self.clear_gaps(&mut terms[windows.clone()]);
        super::kernels::add(&mut plane[pixels], &terms[windows]);
    }
}
