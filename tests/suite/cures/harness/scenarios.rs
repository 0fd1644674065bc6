//! The planted faults, and the healthy controls.

use super::applications::Application::{self, H2, Javac, Tomcat};
use super::counts::Count::{self, *};
use super::words;

/// Makes the JVM size itself alike on every machine. Leaving out the optimising compiler shortens
/// the runs, but would also shrink the code cache.
const COMMON: &str =
    "-XX:ActiveProcessorCount=2 -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m";

pub(crate) struct Setup {
    pub(crate) name: &'static str,
    pub(super) application: Application,
    pub(crate) jdk: u32,
    options: &'static str,
}

impl Setup {
    pub(super) fn options(&self) -> Vec<String> {
        [words(COMMON), words(self.options)].concat()
    }
}

pub(crate) struct Fault {
    pub(crate) setup: Setup,
    /// It is cured when the application succeeds and no count is over its limit.
    pub(super) limits: &'static [(Count, u64)],
    /// The known fix removes the options that start with these, and adds `add`.
    pub(super) remove: &'static str,
    pub(super) add: &'static str,
}

const fn setup(
    name: &'static str,
    application: Application,
    jdk: u32,
    options: &'static str,
) -> Setup {
    Setup { name, application, jdk, options }
}

pub(crate) const FAULTS: &[Fault] = &[
    Fault {
        setup: setup("h2-parallel-small-heap", H2, 17, "-XX:+UseParallelGC -Xmx40m"),
        limits: &[(FullCollections, 5)],
        remove: "",
        add: "-Xmx192m",
    },
    Fault {
        setup: setup("h2-g1-small-heap", H2, 21, "-XX:+UseG1GC -Xmx34m"),
        limits: &[(EvacuationFailures, 1), (FullCollections, 0), (Pauses, 150)],
        remove: "",
        add: "-Xmx192m",
    },
    Fault {
        setup: setup("h2-serial-out-of-memory", H2, 25, "-XX:+UseSerialGC -Xmx22m"),
        limits: &[(FullCollections, 15)],
        remove: "",
        add: "-Xmx128m",
    },
    Fault {
        setup: setup("javac-cms-small-heap", Javac, 8, "-XX:+UseConcMarkSweepGC -Xmx40m"),
        limits: &[(FullCollections, 2)],
        remove: "",
        add: "-Xmx256m",
    },
    Fault {
        setup: setup("h2-zgc-small-heap", H2, 17, "-XX:+UseZGC -Xmx64m"),
        limits: &[(Stalls, 8)],
        remove: "",
        add: "-Xmx512m",
    },
    Fault {
        setup: setup("tomcat-zgc-small-heap", Tomcat, 25, "-XX:+UseZGC -Xmx48m"),
        limits: &[(Stalls, 8)],
        remove: "",
        add: "-Xmx512m",
    },
    Fault {
        setup: setup("h2-shenandoah-small-heap", H2, 21, "-XX:+UseShenandoahGC -Xmx40m"),
        limits: &[(DegeneratedCollections, 2), (Cycles, 80)],
        remove: "",
        add: "-Xmx256m",
    },
    Fault {
        setup: setup("h2-g1-tiny-young", H2, 17, "-XX:+UseG1GC -Xms512m -Xmx512m -Xmn4m"),
        limits: &[(Pauses, 80)],
        remove: "-Xmn",
        add: "",
    },
    Fault {
        setup: setup(
            "javac-parallel-tiny-young",
            Javac,
            8,
            "-XX:+UseParallelGC -Xms512m -Xmx512m -Xmn3m",
        ),
        limits: &[(Pauses, 50)],
        remove: "-Xmn",
        add: "",
    },
    Fault {
        setup: setup(
            "tomcat-serial-tiny-young",
            Tomcat,
            11,
            "-XX:+UseSerialGC -Xms256m -Xmx256m -Xmn1m",
        ),
        limits: &[(Pauses, 150)],
        remove: "-Xmn",
        add: "",
    },
    Fault {
        setup: setup(
            "h2-parallel-huge-young",
            H2,
            21,
            "-XX:+UseParallelGC -Xms160m -Xmx160m -Xmn144m",
        ),
        limits: &[(FullCollections, 3)],
        remove: "-Xmn",
        add: "",
    },
    Fault {
        setup: setup(
            "tomcat-g1-2ms-goal",
            Tomcat,
            25,
            "-XX:+UseG1GC -Xms192m -Xmx192m -XX:MaxGCPauseMillis=2 -Dshop.session=16",
        ),
        limits: &[(Pauses, 60)],
        remove: "-XX:MaxGCPauseMillis",
        add: "",
    },
    Fault {
        setup: setup(
            "javac-g1-small-metaspace",
            Javac,
            17,
            "-XX:+UseG1GC -Xms512m -Xmx512m -XX:MaxMetaspaceSize=6m",
        ),
        limits: &[(FullCollections, 0)],
        remove: "-XX:MaxMetaspaceSize",
        add: "",
    },
    Fault {
        setup: setup(
            "javac-parallel-small-code-cache",
            Javac,
            21,
            "-XX:+UseParallelGC -Xms512m -Xmx512m -XX:ReservedCodeCacheSize=7m",
        ),
        limits: &[(FullCollections, 3)],
        remove: "",
        add: "-XX:ReservedCodeCacheSize=240m",
    },
    Fault {
        setup: setup(
            "tomcat-g1-explicit",
            Tomcat,
            17,
            "-XX:+UseG1GC -Xms256m -Xmx256m -Dshop.collect=100",
        ),
        limits: &[(FullCollections, 2)],
        remove: "",
        add: "-XX:+DisableExplicitGC",
    },
    Fault {
        setup: setup(
            "tomcat-parallel-explicit",
            Tomcat,
            11,
            "-XX:+UseParallelGC -Xms256m -Xmx256m -Dshop.collect=100",
        ),
        limits: &[(FullCollections, 3)],
        remove: "",
        add: "-XX:+DisableExplicitGC",
    },
    Fault {
        setup: setup(
            "tomcat-g1-humongous",
            Tomcat,
            11,
            "-XX:+UseG1GC -Xms256m -Xmx256m -XX:G1HeapRegionSize=1m -Dshop.buffer=600",
        ),
        limits: &[(Cycles, 5)],
        remove: "",
        add: "-XX:G1HeapRegionSize=4m",
    },
    Fault {
        setup: setup(
            "tomcat-g1-late-marking",
            Tomcat,
            17,
            "-XX:+UseG1GC -Xms160m -Xmx160m -XX:-G1UseAdaptiveIHOP \
             -XX:InitiatingHeapOccupancyPercent=100 -Dshop.session=128",
        ),
        limits: &[(FullCollections, 1)],
        remove: "-XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent",
        add: "",
    },
    Fault {
        setup: setup(
            "h2-g1-64-threads",
            H2,
            21,
            "-XX:+UseG1GC -Xms96m -Xmx96m -XX:ParallelGCThreads=64 \
             -XX:-UseDynamicNumberOfGCThreads",
        ),
        limits: &[(Workers, 4)],
        remove: "-XX:ParallelGCThreads",
        add: "",
    },
    Fault {
        setup: setup(
            "tomcat-parallel-soft-cache",
            Tomcat,
            21,
            "-XX:+UseParallelGC -Xms64m -Xmx64m -Dshop.cached=64",
        ),
        limits: &[(FullCollections, 30)],
        remove: "",
        add: "-XX:SoftRefLRUPolicyMSPerMB=0",
    },
    Fault {
        setup: setup(
            "tomcat-g1-soft-cache",
            Tomcat,
            21,
            "-XX:+UseG1GC -Xms128m -Xmx128m -Dshop.cached=128",
        ),
        limits: &[(FullCollections, 1)],
        remove: "",
        add: "-XX:SoftRefLRUPolicyMSPerMB=0",
    },
];

pub(crate) const CONTROLS: &[Setup] = &[
    setup("h2-g1-healthy", H2, 21, "-XX:+UseG1GC -Xms512m -Xmx512m"),
    setup("h2-shenandoah-healthy", H2, 17, "-XX:+UseShenandoahGC -Xms768m -Xmx768m"),
    setup("javac-parallel-healthy", Javac, 8, "-XX:+UseParallelGC -Xms1g -Xmx1g"),
    setup("javac-g1-healthy", Javac, 25, "-XX:+UseG1GC -Xms1g -Xmx1g"),
    setup("tomcat-serial-healthy", Tomcat, 17, "-XX:+UseSerialGC -Xms256m -Xmx256m"),
    setup("tomcat-cms-healthy", Tomcat, 11, "-XX:+UseConcMarkSweepGC -Xms512m -Xmx512m"),
    setup("tomcat-zgc-healthy", Tomcat, 25, "-XX:+UseZGC -Xms768m -Xmx768m"),
];
