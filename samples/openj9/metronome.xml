<?xml version="1.0" ?>

<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="0a1b2c3_CMPRSS">

<initialized id="1" timestamp="2026-03-01T12:00:00.000">
  <attribute name="gcPolicy" value="-Xgcpolicy:metronome" />
  <attribute name="maxHeapSize" value="0x5f5e100" />
  <attribute name="initialHeapSize" value="0x5f5e100" />
  <attribute name="gcthreads" value="4" />
  <vmargs>
    <vmarg name="-Xgcpolicy:metronome" />
    <vmarg name="-Dshop.name=Tom &amp; Jo" />
  </vmargs>
</initialized>

<trigger-start id="2" timestamp="2026-03-01T12:00:01.000" />
<cycle-start id="3" type="global" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:01.000" />
<gc-op id="4" type="heartbeat" contextid="3" timestamp="2026-03-01T12:00:02.000">
  <quanta quantumCount="100" quantumType="mark" minTimeMs="0.100" meanTimeMs="3.000" maxTimeMs="3.500" maxTimestampMs="40.000" />
  <exclusiveaccess-info minTimeMs="0.010" meanTimeMs="0.020" maxTimeMs="0.050" />
  <free-mem type="heap" minBytes="30000000" meanBytes="37500000" maxBytes="45000000" />
</gc-op>
<gc-op id="5" type="heartbeat" contextid="3" timestamp="2026-03-01T12:00:02.200">
  <quanta quantumCount="20" quantumType="sweep" minTimeMs="0.100" meanTimeMs="2.500" maxTimeMs="3.200" maxTimestampMs="40.000" />
  <exclusiveaccess-info minTimeMs="0.010" meanTimeMs="0.020" maxTimeMs="0.050" />
  <free-mem type="heap" minBytes="28000000" meanBytes="49000000" maxBytes="70000000" />
</gc-op>
<cycle-end id="6" type="global" contextid="3" timestamp="2026-03-01T12:00:02.200" />
<trigger-end id="7" timestamp="2026-03-01T12:00:02.200" />

<cycle-start id="8" type="global" contextid="0" intervalms="3000.000" timestamp="2026-03-01T12:00:04.000" />
<gc-op id="9" type="syncgc" timems="90.000" contextid="8" timestamp="2026-03-01T12:00:04.090">
  <syncgc-info reason="system GC" exclusiveaccessTimeMs="0.030" threadPriority="5" />
  <free-mem-delta type="heap" bytesBefore="50000000" bytesAfter="75000000" />
</gc-op>
<cycle-end id="10" type="global" contextid="8" timestamp="2026-03-01T12:00:04.090" />

</verbosegc>
