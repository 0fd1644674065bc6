//! Stops and resumes the program's one thread, and counts how often.

use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Condvar, LazyLock, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mmtk::util::{Address, OpaquePointer, VMMutatorThread, VMThread, VMWorkerThread};
use mmtk::vm::{ActivePlan, Collection, GCThreadContext};
use mmtk::{MMTK, MMTKBuilder, Mutator, memory_manager};

use crate::Trees;

pub static HEAP: LazyLock<Box<MMTK<Trees>>> =
    LazyLock::new(|| memory_manager::mmtk_init(&MMTKBuilder::new()));
pub static MUTATOR: AtomicPtr<Mutator<Trees>> = AtomicPtr::new(std::ptr::null_mut());
pub static WORKERS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());
pub static WORLD: LazyLock<World> = LazyLock::new(World::default);

#[derive(Default)]
pub struct World {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    is_parked: bool,
    pauses: u64,
    blocked: Duration,
}

impl World {
    pub fn pauses(&self) -> u64 {
        self.state.lock().unwrap().pauses
    }

    /// How long the program has waited for the collector.
    pub fn blocked(&self) -> Duration {
        self.state.lock().unwrap().blocked
    }
}

/// MMTk only needs to tell the program's thread from the workers, so any two addresses serve.
fn thread_named<T>(address: &T) -> VMThread {
    VMThread(OpaquePointer::from_address(Address::from_ref(address)))
}

pub fn program_thread() -> VMMutatorThread {
    VMMutatorThread(thread_named(&MUTATOR))
}

pub fn mutator() -> &'static mut Mutator<Trees> {
    // SAFETY: it is set before the first allocation and never freed. Workers use it only while the
    // program's thread is parked.
    unsafe { &mut *MUTATOR.load(Ordering::Acquire) }
}

impl Collection<Trees> for Trees {
    fn stop_all_mutators<Visit>(_worker: VMWorkerThread, mut visit: Visit)
    where
        Visit: FnMut(&'static mut Mutator<Trees>),
    {
        // The one thread asked for this collection, so it is already on its way to park.
        drop(WORLD.changed.wait_while(WORLD.state.lock().unwrap(), |state| !state.is_parked));
        visit(mutator());
    }

    fn resume_mutators(_worker: VMWorkerThread) {
        let mut state = WORLD.state.lock().unwrap();
        state.is_parked = false;
        state.pauses += 1;
        WORLD.changed.notify_all();
    }

    fn block_for_gc(_thread: VMMutatorThread) {
        let since = Instant::now();
        let mut state = WORLD.state.lock().unwrap();
        state.is_parked = true;
        WORLD.changed.notify_all();
        WORLD.changed.wait_while(state, |state| state.is_parked).unwrap().blocked +=
            since.elapsed();
    }

    fn spawn_gc_thread(_parent: VMThread, GCThreadContext::Worker(worker): GCThreadContext<Trees>) {
        let run = || {
            memory_manager::start_worker(&HEAP, VMWorkerThread(thread_named(&WORKERS)), worker);
        };
        WORKERS.lock().unwrap().push(std::thread::spawn(run));
    }
}

impl ActivePlan<Trees> for Trees {
    fn is_mutator(thread: VMThread) -> bool {
        thread == program_thread().0
    }

    fn mutator(_thread: VMMutatorThread) -> &'static mut Mutator<Trees> {
        mutator()
    }

    fn mutators<'a>() -> Box<dyn Iterator<Item = &'a mut Mutator<Trees>> + 'a> {
        Box::new(std::iter::once(mutator()))
    }

    fn number_of_mutators() -> usize {
        1
    }
}
