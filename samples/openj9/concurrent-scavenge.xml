<?xml version="1.0" ?>

<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="0a1b2c3_CMPRSS">

<initialized id="1" timestamp="2026-03-01T12:00:00.000">
  <attribute name="gcPolicy" value="-Xgcpolicy:gencon" />
  <attribute name="maxHeapSize" value="0x5f5e100" />
  <attribute name="initialHeapSize" value="0x5f5e100" />
  <attribute name="gcthreads" value="4" />
  <vmargs>
    <vmarg name="-Xgcpolicy:gencon" />
    <vmarg name="-Xgc:concurrentScavenge" />
    <vmarg name="-Dshop.name=Tom &amp; Jo" />
  </vmargs>
</initialized>

<exclusive-start id="2" intervalms="1000.000" timestamp="2026-03-01T12:00:01.000">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<af-start id="3" totalBytesRequested="64" timestamp="2026-03-01T12:00:01.000" />
<cycle-start id="4" type="scavenge" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:01.000" />
<gc-start id="5" type="scavenge" contextid="4" timestamp="2026-03-01T12:00:01.000">
  <mem-info id="6" free="50000000" total="100000000" percent="50">
    <mem type="nursery" free="0" total="40000000" percent="0">
      <mem type="allocate" free="0" total="30000000" percent="0" />
      <mem type="survivor" free="0" total="10000000" percent="0" />
    </mem>
    <mem type="tenure" free="50000000" total="60000000" percent="83" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="30000000" >
  <allocated-bytes non-tlh="0" tlh="30000000" />
</allocation-stats>
<gc-op id="7" type="scavenge" timems="2.000" contextid="4" timestamp="2026-03-01T12:00:01.002">
  <memory-copied type="tenure" objects="100" bytes="1000000" bytesdiscarded="0" />
</gc-op>
<gc-end id="8" type="scavenge" contextid="4" durationms="2.000" usertimems="6.000" systemtimems="1.000" timestamp="2026-03-01T12:00:01.002">
  <mem-info id="9" free="58000000" total="100000000" percent="58">
    <mem type="nursery" free="9000000" total="40000000" percent="22">
      <mem type="allocate/survivor" free="9000000" total="10000000" percent="90" />
      <mem type="evacuate" free="0" total="30000000" percent="0" />
    </mem>
    <mem type="tenure" free="49000000" total="60000000" percent="81" />
  </mem-info>
</gc-end>
<af-end id="10" success="true" timestamp="2026-03-01T12:00:01.002" />
<exclusive-end id="11" durationms="2.000" timestamp="2026-03-01T12:00:01.002" />

<concurrent-start id="12" type="scavenge" contextid="4" timestamp="2026-03-01T12:00:01.002">
</concurrent-start>
<concurrent-end id="13" type="scavenge" contextid="4" timestamp="2026-03-01T12:00:01.052">
<gc-op id="14" type="scavenge" timems="50.000" contextid="4" timestamp="2026-03-01T12:00:01.052">
  <memory-copied type="tenure" objects="100" bytes="4000000" bytesdiscarded="0" />
</gc-op>
</concurrent-end>
<exclusive-start id="15" intervalms="52.000" timestamp="2026-03-01T12:00:01.052">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<af-start id="16" totalBytesRequested="64" timestamp="2026-03-01T12:00:01.052" />
<gc-start id="17" type="scavenge" contextid="4" timestamp="2026-03-01T12:00:01.052">
  <mem-info id="18" free="49000000" total="100000000" percent="49">
    <mem type="nursery" free="4000000" total="40000000" percent="10">
      <mem type="allocate/survivor" free="4000000" total="10000000" percent="40" />
      <mem type="evacuate" free="0" total="30000000" percent="0" />
    </mem>
    <mem type="tenure" free="45000000" total="60000000" percent="75" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="2000000" >
  <allocated-bytes non-tlh="0" tlh="2000000" />
</allocation-stats>
<gc-op id="19" type="scavenge" timems="3.000" contextid="4" timestamp="2026-03-01T12:00:01.055">
  <scavenger-info tenureage="6" tenuremask="ff00" tiltratio="75" />
  <memory-copied type="tenure" objects="100" bytes="1000000" bytesdiscarded="0" />
</gc-op>
<gc-end id="20" type="scavenge" contextid="4" durationms="3.000" usertimems="9.000" systemtimems="1.000" timestamp="2026-03-01T12:00:01.055">
  <mem-info id="21" free="68000000" total="100000000" percent="68">
    <mem type="nursery" free="24000000" total="40000000" percent="60">
      <mem type="allocate" free="24000000" total="30000000" percent="80" />
      <mem type="survivor" free="0" total="10000000" percent="0" />
    </mem>
    <mem type="tenure" free="44000000" total="60000000" percent="73" />
  </mem-info>
</gc-end>
<cycle-end id="22" type="scavenge" contextid="4" timestamp="2026-03-01T12:00:01.055" />
<af-end id="23" success="true" timestamp="2026-03-01T12:00:01.055" />
<exclusive-end id="24" durationms="3.000" timestamp="2026-03-01T12:00:01.055" />

<exclusive-start id="25" intervalms="948.000" timestamp="2026-03-01T12:00:02.000">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<af-start id="26" totalBytesRequested="64" timestamp="2026-03-01T12:00:02.000" />
<cycle-start id="27" type="scavenge" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:02.000" />
<gc-start id="28" type="scavenge" contextid="27" timestamp="2026-03-01T12:00:02.000">
  <mem-info id="29" free="44000000" total="100000000" percent="44">
    <mem type="nursery" free="0" total="40000000" percent="0">
      <mem type="allocate" free="0" total="30000000" percent="0" />
      <mem type="survivor" free="0" total="10000000" percent="0" />
    </mem>
    <mem type="tenure" free="44000000" total="60000000" percent="73" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="24000000" >
  <allocated-bytes non-tlh="0" tlh="24000000" />
</allocation-stats>
<gc-op id="30" type="scavenge" timems="2.000" contextid="27" timestamp="2026-03-01T12:00:02.002">
  <memory-copied type="tenure" objects="100" bytes="1000000" bytesdiscarded="0" />
</gc-op>
<gc-end id="31" type="scavenge" contextid="27" durationms="2.000" usertimems="6.000" systemtimems="1.000" timestamp="2026-03-01T12:00:02.002">
  <mem-info id="32" free="52000000" total="100000000" percent="52">
    <mem type="nursery" free="9000000" total="40000000" percent="22">
      <mem type="allocate/survivor" free="9000000" total="10000000" percent="90" />
      <mem type="evacuate" free="0" total="30000000" percent="0" />
    </mem>
    <mem type="tenure" free="43000000" total="60000000" percent="71" />
  </mem-info>
</gc-end>
<af-end id="33" success="true" timestamp="2026-03-01T12:00:02.002" />
<exclusive-end id="34" durationms="2.000" timestamp="2026-03-01T12:00:02.002" />

<concurrent-start id="35" type="scavenge" contextid="27" timestamp="2026-03-01T12:00:02.002">
</concurrent-start>
<concurrent-end id="36" type="scavenge" contextid="27" timestamp="2026-03-01T12:00:02.052">
<gc-op id="37" type="scavenge" timems="50.000" contextid="27" timestamp="2026-03-01T12:00:02.052">
  <memory-copied type="tenure" objects="100" bytes="4000000" bytesdiscarded="0" />
</gc-op>
</concurrent-end>
<exclusive-start id="38" intervalms="52.000" timestamp="2026-03-01T12:00:02.052">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<af-start id="39" totalBytesRequested="64" timestamp="2026-03-01T12:00:02.052" />
<gc-start id="40" type="scavenge" contextid="27" timestamp="2026-03-01T12:00:02.052">
  <mem-info id="41" free="43000000" total="100000000" percent="43">
    <mem type="nursery" free="4000000" total="40000000" percent="10">
      <mem type="allocate/survivor" free="4000000" total="10000000" percent="40" />
      <mem type="evacuate" free="0" total="30000000" percent="0" />
    </mem>
    <mem type="tenure" free="39000000" total="60000000" percent="65" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="2000000" >
  <allocated-bytes non-tlh="0" tlh="2000000" />
</allocation-stats>
<gc-op id="42" type="scavenge" timems="3.000" contextid="27" timestamp="2026-03-01T12:00:02.055">
  <scavenger-info tenureage="6" tenuremask="ff00" tiltratio="75" />
  <memory-copied type="tenure" objects="100" bytes="1000000" bytesdiscarded="0" />
</gc-op>
<gc-end id="43" type="scavenge" contextid="27" durationms="3.000" usertimems="9.000" systemtimems="1.000" timestamp="2026-03-01T12:00:02.055">
  <mem-info id="44" free="62000000" total="100000000" percent="62">
    <mem type="nursery" free="24000000" total="40000000" percent="60">
      <mem type="allocate" free="24000000" total="30000000" percent="80" />
      <mem type="survivor" free="0" total="10000000" percent="0" />
    </mem>
    <mem type="tenure" free="38000000" total="60000000" percent="63" />
  </mem-info>
</gc-end>
<cycle-end id="45" type="scavenge" contextid="27" timestamp="2026-03-01T12:00:02.055" />
<af-end id="46" success="true" timestamp="2026-03-01T12:00:02.055" />
<exclusive-end id="47" durationms="3.000" timestamp="2026-03-01T12:00:02.055" />

</verbosegc>
