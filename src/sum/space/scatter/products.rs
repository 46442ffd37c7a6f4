//! Product kernels on a grid, many at a time.
//!
//! Adding one kernel after another would read and write every node once for each. So the grid is
//! cut into tiles, whose sums stay in registers while all of the kernels that reach them go by.

use std::ops::Range;

/// The nodes along each side of a tile.
const TILE: [usize; 3] = [16, 4, 1];

/// The nodes past the end of an axis for which a factor may be asked. It is not used.
pub(super) const OVERHANG: usize = TILE[0];

/// The kernels that wait together: one for each bit of a mask.
const BATCH: usize = u64::BITS as usize;

/// A grid's values, with the first axis fastest, and the kernels that are still to be added.
pub(super) struct Products<'a> {
    values: &'a mut [f64],
    shape: [usize; 3],
    count: usize,
    axes: [Factors; 3],
}

/// The waiting kernels along one axis.
struct Factors {
    /// For each tile, a bit for each kernel that reaches it.
    masks: Vec<u64>,
    /// Each kernel's factors on the whole of the tiles that it reaches.
    values: Vec<f64>,
    /// For each kernel, what turns a tile's number into its place in `values`, in tiles.
    shifts: [usize; BATCH],
}

impl<'a> Products<'a> {
    pub fn new(values: &'a mut [f64], shape: [usize; 3]) -> Self {
        let axes = [0, 1, 2].map(|axis| Factors {
            masks: vec![0; shape[axis].div_ceil(TILE[axis])],
            values: Vec::new(),
            shifts: [0; BATCH],
        });
        Self { values, shape, count: 0, axes }
    }

    /// Adds a kernel to the nodes that are `near` it. Its `factor` is given an axis and one of the
    /// `coordinates` along it.
    #[inline(always)]
    pub fn add(
        &mut self,
        near: &[Range<usize>; 3],
        coordinates: [&[f64]; 3],
        factor: impl Fn(usize, f64) -> f64,
    ) {
        let ([across, along, up], kernel) = (&mut self.axes, self.count);
        across.push::<{ TILE[0] }>(kernel, &near[0], (coordinates[0], 0), &factor);
        along.push::<{ TILE[1] }>(kernel, &near[1], (coordinates[1], 1), &factor);
        up.push::<{ TILE[2] }>(kernel, &near[2], (coordinates[2], 2), &factor);
        self.count += 1;
        if self.count == BATCH {
            self.flush();
        }
    }

    /// Brings the values up to date.
    #[inline(always)]
    pub fn flush(&mut self) {
        let ([across, along, up], [length, rows, _]) = (&self.axes, self.shape);
        for (k, in_plane) in up.reached(u64::MAX) {
            for (j, in_rows) in along.reached(in_plane) {
                for (i, mut kernels) in across.reached(in_rows) {
                    let mut sums = [[0.0; TILE[0]]; TILE[1]];
                    while kernels != 0 {
                        let kernel = kernels.trailing_zeros() as usize;
                        kernels &= kernels - 1;
                        let xs = across.on_tile::<{ TILE[0] }>(kernel, i);
                        let ys = along.on_tile::<{ TILE[1] }>(kernel, j);
                        let [z] = up.on_tile(kernel, k);
                        for y in 0..TILE[1] {
                            for x in 0..TILE[0] {
                                sums[y][x] += z * ys[y] * xs[x];
                            }
                        }
                    }
                    for (row, sums) in (j * TILE[1]..rows).zip(sums) {
                        let rest =
                            &mut self.values[(k * rows + row) * length..][i * TILE[0]..length];
                        match rest.first_chunk_mut::<{ TILE[0] }>() {
                            Some(whole) => (0..TILE[0]).for_each(|x| whole[x] += sums[x]),
                            None => rest.iter_mut().zip(sums).for_each(|(it, sum)| *it += sum),
                        }
                    }
                }
            }
        }
        for Factors { masks, values, .. } in &mut self.axes {
            masks.fill(0);
            values.clear();
        }
        self.count = 0;
    }
}

impl Factors {
    #[inline(always)]
    fn push<const SIDE: usize>(
        &mut self,
        kernel: usize,
        near: &Range<usize>,
        (coordinates, axis): (&[f64], usize),
        factor: &impl Fn(usize, f64) -> f64,
    ) {
        let tiles = near.start / SIDE..near.end.div_ceil(SIDE);
        self.shifts[kernel] = (self.values.len() / SIDE).wrapping_sub(tiles.start);
        for tile in tiles {
            self.masks[tile] |= 1 << kernel;
            let mut values: [f64; SIDE] = coordinates.as_chunks().0[tile];
            for (lane, value) in values.iter_mut().enumerate() {
                let (node, found) = (tile * SIDE + lane, factor(axis, *value));
                *value = if (node >= near.start) & (node < near.end) { found } else { 0.0 };
            }
            self.values.extend_from_slice(&values);
        }
    }

    /// The tiles that any of some `kernels` reach, and which of them do.
    #[inline(always)]
    fn reached(&self, kernels: u64) -> impl Iterator<Item = (usize, u64)> {
        self.masks.iter().map(move |mask| mask & kernels).enumerate().filter(|it| it.1 != 0)
    }

    #[inline(always)]
    fn on_tile<const SIDE: usize>(&self, kernel: usize, tile: usize) -> [f64; SIDE] {
        self.values.as_chunks().0[self.shifts[kernel].wrapping_add(tile)]
    }
}
