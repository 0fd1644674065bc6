import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;

/**
 * A well-behaved program with at most one fault planted in it, to calibrate the diagnoses on.
 *
 * <p>Usage: {@code Planted FAULT SECONDS}. In each tick of 10 ms it allocates short-lived arrays,
 * replaces a few of those it keeps, and lets the fault act. Amounts are shares of the heap, or of
 * {@code -Dkibibytes}. It counts ticks rather than time, so a slow machine does the same work. It
 * compiles for Java 8.
 */
public final class Planted {
  private static final int TICKS_PER_SECOND = 100;
  private static final long TICK_NANOS = 1_000_000_000 / TICKS_PER_SECOND;

  /** With its header, each array takes one kibibyte. */
  private static final int ARRAY_LENGTH = 1024 - 16;

  private static final int HEAP_KIBIBYTES =
      Integer.getInteger("kibibytes", (int) (Runtime.getRuntime().maxMemory() / 1024));
  private static final Random RANDOM = new Random(1);
  private static final List<Object> RETAINED = new ArrayList<>();

  static volatile Object escaped;

  private Planted() {}

  /** What the program does in one tick beyond its ordinary work. */
  private interface Fault {
    void act(int tick);
  }

  /** The collector has to keep each one alive, with all it holds, until it is finalized. */
  private static final class Finalizable {
    private final Object held = comb(8);

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
      escaped = held;
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    int ticks = Integer.parseInt(arguments[1]) * TICKS_PER_SECOND;
    Object[] kept = arrays(percentOfHeap(10));
    Fault fault = fault(arguments[0], ticks);
    long start = System.nanoTime();
    for (int tick = 0; tick < ticks; tick++) {
      for (int index = 0; index < percentOfHeap(40) / TICKS_PER_SECOND; index++) {
        escaped = new byte[ARRAY_LENGTH];
      }
      replace(kept, percentOfHeap(1) / TICKS_PER_SECOND);
      fault.act(tick);
      Thread.sleep(Math.max(0, (start + tick * TICK_NANOS - System.nanoTime()) / 1_000_000));
    }
    escaped = kept;
  }

  private static Fault fault(String name, int ticks) {
    switch (name) {
      case "none":
        return tick -> {};
      case "warm-cache":
        return tick -> RETAINED.add(arrays(tick < ticks / 4 ? percentOfHeap(25) * 4 / ticks : 0));
      case "leak":
        return tick -> RETAINED.add(arrays(percentOfHeap(65) / ticks));
      case "fatal-leak":
        return tick -> RETAINED.add(arrays(percentOfHeap(110) / ticks));
      case "small-heap":
        return turnOver(arrays(percentOfHeap(70)), percentOfHeap(40) / TICKS_PER_SECOND);
      case "mid-life":
        return queue(percentOfHeap(10), percentOfHeap(25) / TICKS_PER_SECOND);
      case "humongous":
        return tick -> escaped = new byte[percentOfHeap(2) * 1024];
      case "explicit-gc":
        return tick -> every(50, tick, System::gc);
      case "class-leak":
        return tick -> repeat(20, () -> RETAINED.add(instanceOfNewClass()));
      case "finalizers":
        return tick -> repeat(2_000, () -> escaped = new Finalizable());
      case "slow-safepoint":
        return inBackground(Planted::spinWithoutPolling);
      case "critical-regions":
        return inBackground(Planted::compress);
      default:
        throw new IllegalArgumentException("no fault is called " + name);
    }
  }

  /** Keeps many arrays, each for a random time. */
  private static Fault turnOver(Object[] held, int perTick) {
    return tick -> replace(held, perTick);
  }

  /** Keeps each array just long enough to be promoted. */
  private static Fault queue(int length, int perTick) {
    Object[] batches = new Object[length / perTick];
    return tick -> batches[tick % batches.length] = arrays(perTick);
  }

  private static Object comb(int teeth) {
    Object[] spine = null;
    for (int index = 0; index < teeth; index++) {
      spine = new Object[] {new Object[1], spine, new Object[1]};
    }
    return spine;
  }

  private static Fault inBackground(Runnable step) {
    Thread thread = new Thread(() -> repeat(Integer.MAX_VALUE, step));
    thread.setDaemon(true);
    thread.start();
    return tick -> {};
  }

  /** Under Serial and Parallel, a compiled loop over an int never checks for a safepoint. */
  private static void spinWithoutPolling() {
    long mixed = System.nanoTime();
    for (int index = 0; index < 200_000_000; index++) {
      mixed = mixed * 31 + (mixed >>> 7);
    }
    escaped = mixed;
  }

  /** The native compressor holds both arrays in a JNI critical region. */
  private static void compress() {
    byte[] input = new byte[200_000];
    RANDOM.nextBytes(input);
    Deflater deflater = new Deflater();
    deflater.setInput(input);
    deflater.finish();
    deflater.deflate(new byte[2 * input.length]);
    deflater.end();
  }

  private static Object instanceOfNewClass() {
    Class<?>[] interfaces = {List.class};
    return Proxy.newProxyInstance(new ClassLoader() {}, interfaces, (proxy, method, values) -> null);
  }

  private static Object[] arrays(int count) {
    Object[] arrays = new Object[count];
    for (int index = 0; index < count; index++) {
      arrays[index] = new byte[ARRAY_LENGTH];
    }
    return arrays;
  }

  private static void replace(Object[] arrays, int count) {
    repeat(count, () -> arrays[RANDOM.nextInt(arrays.length)] = new byte[ARRAY_LENGTH]);
  }

  private static int percentOfHeap(int percent) {
    return HEAP_KIBIBYTES / 100 * percent;
  }

  private static void every(int period, int tick, Runnable step) {
    repeat(tick % period == period - 1 ? 1 : 0, step);
  }

  private static void repeat(int times, Runnable step) {
    for (int done = 0; done < times; done++) {
      step.run();
    }
  }
}
