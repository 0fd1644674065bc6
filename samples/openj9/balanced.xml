<?xml version="1.0" ?>

<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="0a1b2c3_CMPRSS">

<initialized id="1" timestamp="2026-03-01T12:00:00.000">
  <attribute name="gcPolicy" value="-Xgcpolicy:balanced" />
  <attribute name="maxHeapSize" value="0x5f5e100" />
  <attribute name="initialHeapSize" value="0x5f5e100" />
  <attribute name="gcthreads" value="4" />
  <vmargs>
    <vmarg name="-Xgcpolicy:balanced" />
    <vmarg name="-Dshop.name=Tom &amp; Jo" />
  </vmargs>
</initialized>

<exclusive-start id="2" intervalms="1000.000" timestamp="2026-03-01T12:00:01.000">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="3" taxation-threshold="20000000" timestamp="2026-03-01T12:00:01.000" />
<cycle-start id="4" type="partial gc" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:01.000" />
<gc-start id="5" type="partial gc" contextid="4" timestamp="2026-03-01T12:00:01.000">
  <mem-info id="6" free="40000000" total="100000000" percent="40">
    <mem type="eden" free="0" total="20000000" percent="0" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="20000000" >
  <allocated-bytes non-tlh="0" tlh="20000000" />
</allocation-stats>
<gc-op id="7" type="copy forward" timems="10.000" contextid="4" timestamp="2026-03-01T12:00:01.010">
  <regions eden="20" other="0" />
</gc-op>
<gc-end id="8" type="partial gc" contextid="4" durationms="10.000" usertimems="30.000" systemtimems="1.000" timestamp="2026-03-01T12:00:01.010">
  <mem-info id="9" free="50000000" total="100000000" percent="50">
    <mem type="eden" free="20000000" total="20000000" percent="100" />
  </mem-info>
</gc-end>
<cycle-end id="10" type="partial gc" contextid="4" timestamp="2026-03-01T12:00:01.010" />
<exclusive-end id="11" durationms="10.000" timestamp="2026-03-01T12:00:01.010" />

<exclusive-start id="12" intervalms="500.000" timestamp="2026-03-01T12:00:01.500">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="13" taxation-threshold="20000000" timestamp="2026-03-01T12:00:01.500" />
<cycle-start id="14" type="global mark phase" contextid="0" intervalms="1500.000" timestamp="2026-03-01T12:00:01.500" />
<gc-start id="15" type="global mark phase" contextid="14" timestamp="2026-03-01T12:00:01.500">
  <mem-info id="16" free="40000000" total="100000000" percent="40">
  </mem-info>
</gc-start>
<gc-op id="17" type="mark increment" timems="5.000" contextid="14" timestamp="2026-03-01T12:00:01.505" />
<gc-end id="18" type="global mark phase" contextid="14" durationms="5.000" usertimems="15.000" systemtimems="1.000" timestamp="2026-03-01T12:00:01.505">
  <mem-info id="19" free="40000000" total="100000000" percent="40">
  </mem-info>
</gc-end>
<concurrent-start id="20" type="GMP work packet processing" contextid="14" timestamp="2026-03-01T12:00:01.505">
</concurrent-start>
<exclusive-end id="21" durationms="5.000" timestamp="2026-03-01T12:00:01.505" />

<concurrent-end id="22" type="GMP work packet processing" contextid="14" timestamp="2026-03-01T12:00:01.705">
<gc-op id="23" type="mark increment" timems="200.000" contextid="14" timestamp="2026-03-01T12:00:01.705" />
</concurrent-end>
<exclusive-start id="24" intervalms="500.000" timestamp="2026-03-01T12:00:02.000">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="25" taxation-threshold="20000000" timestamp="2026-03-01T12:00:02.000" />
<cycle-start id="26" type="partial gc" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:02.000" />
<gc-start id="27" type="partial gc" contextid="26" timestamp="2026-03-01T12:00:02.000">
  <mem-info id="28" free="30000000" total="100000000" percent="30">
    <mem type="eden" free="0" total="20000000" percent="0" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="20000000" >
  <allocated-bytes non-tlh="0" tlh="20000000" />
</allocation-stats>
<gc-op id="29" type="copy forward" timems="11.000" contextid="26" timestamp="2026-03-01T12:00:02.011">
  <regions eden="20" other="3" />
</gc-op>
<gc-end id="30" type="partial gc" contextid="26" durationms="11.000" usertimems="33.000" systemtimems="1.000" timestamp="2026-03-01T12:00:02.011">
  <mem-info id="31" free="45000000" total="100000000" percent="45">
    <mem type="eden" free="20000000" total="20000000" percent="100" />
  </mem-info>
</gc-end>
<cycle-end id="32" type="partial gc" contextid="26" timestamp="2026-03-01T12:00:02.011" />
<exclusive-end id="33" durationms="11.000" timestamp="2026-03-01T12:00:02.011" />

<exclusive-start id="34" intervalms="500.000" timestamp="2026-03-01T12:00:02.500">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="35" taxation-threshold="20000000" timestamp="2026-03-01T12:00:02.500" />
<gc-start id="36" type="global mark phase" contextid="14" timestamp="2026-03-01T12:00:02.500">
  <mem-info id="37" free="40000000" total="100000000" percent="40">
  </mem-info>
</gc-start>
<gc-op id="38" type="mark increment" timems="6.000" contextid="14" timestamp="2026-03-01T12:00:02.506" />
<gc-end id="39" type="global mark phase" contextid="14" durationms="6.000" usertimems="18.000" systemtimems="1.000" timestamp="2026-03-01T12:00:02.506">
  <mem-info id="40" free="40000000" total="100000000" percent="40">
  </mem-info>
</gc-end>
<cycle-end id="41" type="global mark phase" contextid="14" timestamp="2026-03-01T12:00:02.506" />
<exclusive-end id="42" durationms="6.000" timestamp="2026-03-01T12:00:02.506" />

<exclusive-start id="43" intervalms="500.000" timestamp="2026-03-01T12:00:03.000">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="44" taxation-threshold="20000000" timestamp="2026-03-01T12:00:03.000" />
<cycle-start id="45" type="partial gc" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:03.000" />
<gc-start id="46" type="partial gc" contextid="45" timestamp="2026-03-01T12:00:03.000">
  <mem-info id="47" free="25000000" total="100000000" percent="25">
    <mem type="eden" free="0" total="20000000" percent="0" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="20000000" >
  <allocated-bytes non-tlh="0" tlh="20000000" />
</allocation-stats>
<gc-op id="48" type="copy forward" timems="12.000" contextid="45" timestamp="2026-03-01T12:00:03.012">
  <regions eden="20" other="9" />
</gc-op>
<gc-end id="49" type="partial gc" contextid="45" durationms="12.000" usertimems="36.000" systemtimems="1.000" timestamp="2026-03-01T12:00:03.012">
  <mem-info id="50" free="65000000" total="100000000" percent="65">
    <mem type="eden" free="20000000" total="20000000" percent="100" />
  </mem-info>
</gc-end>
<cycle-end id="51" type="partial gc" contextid="45" timestamp="2026-03-01T12:00:03.012" />
<exclusive-end id="52" durationms="12.000" timestamp="2026-03-01T12:00:03.012" />

<exclusive-start id="53" intervalms="1000.000" timestamp="2026-03-01T12:00:04.000">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="54" taxation-threshold="20000000" timestamp="2026-03-01T12:00:04.000" />
<cycle-start id="55" type="partial gc" contextid="0" intervalms="1000.000" timestamp="2026-03-01T12:00:04.000" />
<gc-start id="56" type="partial gc" contextid="55" timestamp="2026-03-01T12:00:04.000">
  <mem-info id="57" free="45000000" total="100000000" percent="45">
    <mem type="eden" free="0" total="20000000" percent="0" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="20000000" >
  <allocated-bytes non-tlh="0" tlh="20000000" />
</allocation-stats>
<gc-op id="58" type="copy forward" timems="30.000" contextid="55" timestamp="2026-03-01T12:00:04.030">
  <regions eden="20" other="4" />
  <warning details="operation aborted due to insufficient free space" />
</gc-op>
<gc-end id="59" type="partial gc" contextid="55" durationms="30.000" usertimems="90.000" systemtimems="1.000" timestamp="2026-03-01T12:00:04.030">
  <mem-info id="60" free="45000000" total="100000000" percent="45">
    <mem type="eden" free="20000000" total="20000000" percent="100" />
  </mem-info>
</gc-end>
<cycle-end id="61" type="partial gc" contextid="55" timestamp="2026-03-01T12:00:04.030" />
<exclusive-end id="62" durationms="30.000" timestamp="2026-03-01T12:00:04.030" />

<exclusive-start id="63" intervalms="500.000" timestamp="2026-03-01T12:00:04.500">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<allocation-taxation id="64" taxation-threshold="20000000" timestamp="2026-03-01T12:00:04.500" />
<cycle-start id="65" type="global mark phase" contextid="0" intervalms="3000.000" timestamp="2026-03-01T12:00:04.500" />
<gc-start id="66" type="global mark phase" contextid="65" timestamp="2026-03-01T12:00:04.500">
  <mem-info id="67" free="40000000" total="100000000" percent="40">
  </mem-info>
</gc-start>
<gc-op id="68" type="mark increment" timems="4.000" contextid="65" timestamp="2026-03-01T12:00:04.504" />
<gc-end id="69" type="global mark phase" contextid="65" durationms="4.000" usertimems="12.000" systemtimems="1.000" timestamp="2026-03-01T12:00:04.504">
  <mem-info id="70" free="40000000" total="100000000" percent="40">
  </mem-info>
</gc-end>
<exclusive-end id="71" durationms="4.000" timestamp="2026-03-01T12:00:04.504" />

<exclusive-start id="72" intervalms="300.000" timestamp="2026-03-01T12:00:04.800">
  <response-info timems="0.200" idlems="0.100" threads="2" lastname="worker-1" />
</exclusive-start>
<af-start id="73" totalBytesRequested="64" timestamp="2026-03-01T12:00:04.800" />
<cycle-continue id="74" oldtype="global mark phase" newtype="global garbage collect" contextid="65" timestamp="2026-03-01T12:00:04.800" />
<gc-start id="75" type="global garbage collect" contextid="65" timestamp="2026-03-01T12:00:04.800">
  <mem-info id="76" free="1000000" total="100000000" percent="1">
    <mem type="eden" free="0" total="20000000" percent="0" />
  </mem-info>
</gc-start>
<allocation-stats totalBytes="44000000" >
  <allocated-bytes non-tlh="0" tlh="44000000" />
</allocation-stats>
<gc-op id="77" type="global mark" timems="70.000" contextid="65" timestamp="2026-03-01T12:00:04.870" />
<gc-op id="78" type="sweep" timems="10.000" contextid="65" timestamp="2026-03-01T12:00:04.880" />
<gc-end id="79" type="global garbage collect" contextid="65" durationms="80.000" usertimems="240.000" systemtimems="1.000" timestamp="2026-03-01T12:00:04.880">
  <mem-info id="80" free="62000000" total="100000000" percent="62">
    <mem type="eden" free="20000000" total="20000000" percent="100" />
  </mem-info>
</gc-end>
<cycle-end id="81" type="global garbage collect" contextid="65" timestamp="2026-03-01T12:00:04.880" />
<af-end id="82" success="true" timestamp="2026-03-01T12:00:04.880" />
<exclusive-end id="83" durationms="80.000" timestamp="2026-03-01T12:00:04.880" />

</verbosegc>
