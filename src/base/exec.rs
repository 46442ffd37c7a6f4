//! Threads, progress and cancelling.

mod calls;

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};
use std::thread;

use crate::base::error::{Result, ensure};
use crate::base::threads;

/// About the nanoseconds that it takes to start a thread and to collect its results.
const WORK_PER_THREAD: f64 = 1.2e5;

/// How a long call runs: on how many threads, and who hears of its progress.
///
/// Results do not depend on either.
#[derive(Clone, Copy)]
pub struct Exec<'a> {
    threads: usize,
    progress: Option<&'a dyn Fn(f64) -> ControlFlow<()>>,
    /// The part of the whole call that the current step stands for.
    stage: (f64, f64),
}

impl Default for Exec<'_> {
    fn default() -> Self {
        Self { threads: 0, progress: None, stage: (0.0, 1.0) }
    }
}

impl<'a> Exec<'a> {
    /// Uses at most this many threads. The default, 0, allows one per core, or `OMP_NUM_THREADS`
    /// if that is fewer. `OMP_THREAD_LIMIT` caps any number.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Reports the fraction done, on the calling thread. `Break` cancels the call.
    #[must_use]
    pub fn progress(self, progress: &'a dyn Fn(f64) -> ControlFlow<()>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// For a call that is given no `Exec`: one thread, which keeps to any limit.
    pub(crate) fn alone() -> Self {
        Self::default().threads(1)
    }

    /// Whether anyone hears of the progress, and so might stop it.
    pub(crate) fn can_be_cancelled(&self) -> bool {
        self.progress.is_some()
    }

    /// Splits off the first `share` of the progress that is left, for one step.
    pub(crate) fn step(&mut self, share: f64) -> Self {
        let (from, middle) = (self.stage.0, self.overall(share));
        self.stage.0 = middle;
        Self { stage: (from, middle), ..*self }
    }

    /// For work at the very end of this step: it can be cancelled, and shows no further progress.
    pub(crate) fn finished(&self) -> Self {
        Self { stage: (self.stage.1, self.stage.1), ..*self }
    }

    /// The same for work at its very start.
    pub(crate) fn starting(&self) -> Self {
        self.paused_at(0.0)
    }

    /// The same for work at this `fraction` of it.
    pub(crate) fn paused_at(&self, fraction: f64) -> Self {
        Self { stage: (self.overall(fraction), self.overall(fraction)), ..*self }
    }

    /// For a part of a step that reports its own progress.
    pub(crate) fn without_progress(&self) -> Self {
        Self { progress: None, ..*self }
    }

    fn overall(&self, fraction: f64) -> f64 {
        (self.stage.0 + fraction * (self.stage.1 - self.stage.0)).min(self.stage.1)
    }

    /// Reports how far this step has come, and fails if the caller wants to stop.
    pub(crate) fn report(&self, fraction: f64) -> Result<()> {
        let go_on = self.progress.is_none_or(|hear| hear(self.overall(fraction)).is_continue());
        ensure!(go_on, Cancelled, "cancelled by the caller");
        Ok(())
    }

    /// Shares `jobs`, of about `nanoseconds` in all, among threads, and returns each one's state.
    ///
    /// The threads are scoped, not pooled, because a pool does not survive `fork`.
    pub(crate) fn share<Job, State: Send>(
        &self,
        jobs: impl ExactSizeIterator<Item = Job> + Send,
        nanoseconds: f64,
        start: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Job) + Sync,
    ) -> Result<Vec<State>> {
        let total = jobs.len();
        let queue = Mutex::new(Some(jobs.enumerate()));
        let next = || queue.lock().ok()?.as_mut()?.next();
        let help = || {
            let mut state = start();
            while let Some((_, job)) = next() {
                work(&mut state, job);
            }
            state
        };
        // Each job is reported, whoever takes it, so the caller hears the same on any threads.
        let lead = || {
            let (mut state, mut unreported) = (start(), (0..total).peekable());
            loop {
                let job = next();
                let reached = job.as_ref().map_or(total, |&(index, _)| index);
                while let Some(index) = unreported.next_if(|&index| index <= reached) {
                    self.report(index as f64 / total as f64)
                        .inspect_err(|_| drop(queue.lock().map(|mut jobs| jobs.take())))?;
                }
                let Some((_, job)) = job else { return Ok(vec![state]) };
                work(&mut state, job);
            }
        };
        let threads = self.threads_for(nanoseconds).min(total);
        if threads <= 1 {
            return lead();
        }
        thread::scope(|scope| {
            let spawn = |_| worker().spawn_scoped(scope, help).ok();
            let workers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let own = lead();
            // Joined after a cancel too: the scope waits only for their work, not for their exit.
            let theirs: Vec<_> = (workers.into_iter())
                .map(|worker| {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect();
            let mut states = own?;
            states.extend(theirs);
            Ok(states)
        })
    }

    /// Shares out slices of `items`, which take about `nanoseconds` each, with their first index.
    pub(crate) fn share_slices<T: Send>(
        &self,
        items: &mut [T],
        nanoseconds: f64,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()> {
        /// Nanoseconds of work between two reports of progress.
        const JOB: f64 = 1e5;
        let (per_job, total) = ((JOB / nanoseconds) as usize + 1, nanoseconds * items.len() as f64);
        let jobs = items.chunks_mut(per_job).enumerate();
        self.share(jobs, total, || (), |(), (job, items)| work(job * per_job, items)).map(drop)
    }

    /// Sets each of `items` to `f` of its index.
    pub(crate) fn fill<T: Send>(
        &self,
        items: &mut [T],
        nanoseconds: f64,
        f: impl Fn(usize) -> T + Sync,
    ) -> Result<()> {
        self.share_slices(items, nanoseconds, |first, items| {
            (first..).zip(items).for_each(|(index, item)| *item = f(index));
        })
    }

    /// Like [`share`](Self::share), with one result for each job, in their order.
    pub(crate) fn map<Job, T: Send>(
        &self,
        jobs: impl ExactSizeIterator<Item = Job> + Send,
        nanoseconds: f64,
        work: impl Fn(Job) -> T + Sync,
    ) -> Result<Vec<T>> {
        let keep = |done: &mut Vec<_>, (index, job)| done.push((index, work(job)));
        let done = self.share(jobs.enumerate(), nanoseconds, Vec::new, keep)?;
        let mut done: Vec<(usize, T)> = done.into_iter().flatten().collect();
        done.sort_unstable_by_key(|&(index, _)| index);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    /// A stable sort that can be cancelled. Short runs are sorted first. The standard sort then finds
    /// two runs in each longer slice, and merges them in one pass.
    pub(crate) fn sort_by<T: Send>(
        &self,
        items: &mut [T],
        order: impl Fn(&T, &T) -> Ordering + Sync,
    ) -> Result<()> {
        const SHORTEST_RUN: usize = 1 << 16;
        const NANOSECONDS: f64 = 50.0;
        let (mut run, count, exec) = (SHORTEST_RUN, items.len(), self.starting());
        loop {
            let sort = |(): &mut (), run: &mut [T]| run.sort_by(&order);
            exec.share(items.chunks_mut(run), NANOSECONDS * count as f64, || (), sort)?;
            if run >= count {
                return Ok(());
            }
            run *= 2;
        }
    }

    fn threads_for(&self, nanoseconds: f64) -> usize {
        // Passes over data are soon bound by memory, so threads grow slower than the work.
        match (nanoseconds / WORK_PER_THREAD).sqrt() as usize {
            0 | 1 => 1,
            useful => useful.min(threads::allowed(self.threads)),
        }
    }
}

/// The C ABI knows these threads by name, to keep their panics off the host's stderr.
fn worker() -> thread::Builder {
    thread::Builder::new().name(env!("CARGO_PKG_NAME").into())
}

/// `OnceLock::get_or_init` for work that can be cancelled.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

/// Does `work` that can fail only by being cancelled, for a call that is given no [`Exec`].
#[cold]
pub(crate) fn uncancelled<T>(work: impl FnOnce(&Exec) -> Result<T>) -> T {
    work(&Exec::alone()).expect("nothing can cancel it")
}

/// Runs `body` compiled for the widest vector instructions that this CPU has.
///
/// Only code that is inlined into `body` gains, so hot loops are `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(body)
}

/// Asks for the memory a little way past `values`, which a pass will read next. It need not exist.
///
/// A loop that also writes to scattered cells leaves the CPU no room to read ahead by itself.
#[inline(always)]
pub(crate) fn read_ahead(values: &[f64]) {
    const AHEAD: usize = 512;
    prefetch(values.as_ptr().wrapping_add(AHEAD), size_of_val(values));
}

/// Asks for the memory of a value that will be used soon.
#[inline(always)]
pub(crate) fn fetch<T>(value: &T) {
    prefetch(std::ptr::from_ref(value), size_of::<T>());
}

/// Asks for the `bytes` from `start`, which need not exist.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<T>(start: *const T, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        const CACHE_LINE: usize = 64;
        for offset in (0..bytes).step_by(CACHE_LINE) {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                start.wrapping_byte_add(offset).cast(),
            );
        }
    }
}
