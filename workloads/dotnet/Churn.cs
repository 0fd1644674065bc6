// Builds small trees while a table of them stays alive. ../README.md lists the arguments.
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime;
using System.Threading;

const int TreesPerMiB = 258; // 127 nodes of 32 bytes

var options = new Dictionary<string, int>();
foreach (var pair in args.Select(it => it.Split('='))) options[pair[0]] = int.Parse(pair[1]);
var clock = Stopwatch.StartNew();
var outOfMemory = false;

int Option(string name, int otherwise = 0) => options.GetValueOrDefault(name, otherwise);
bool Due(string name, int i, int otherwise = 0) => Option(name, otherwise) is > 0 and var n && i % n == 0;
bool GoesOn(int i) =>
    Option("seconds") > 0 ? clock.Elapsed.TotalSeconds < Option("seconds") : i <= Option("trees", 20000);
Node Tree(int depth) => depth == 0 ? new(null, null) : new(Tree(depth - 1), Tree(depth - 1));

void UseLargeArray()
{
    var isPooled = Option("pool") > 0;
    var array = isPooled ? ArrayPool<byte>.Shared.Rent(1 << 20) : new byte[1 << 20];
    GC.KeepAlive(array);
    if (isPooled) ArrayPool<byte>.Shared.Return(array);
}

void Allocate()
{
    var table = new Node[Option("live", 8) * TreesPerMiB / Option("threads", 1) + 1];
    var leaked = new List<Node>();
    for (var i = 0; i < table.Length; i++) table[i] = Tree(6);
    for (var i = 1; GoesOn(i); i++)
    {
        var tree = Tree(6);
        if (Due("replace", i, 100)) table[i / Option("replace", 100) % table.Length] = tree;
        if (Due("leak", i)) leaked.Add(tree);
        if (Due("large", i)) UseLargeArray();
        if (Due("force", i)) GC.Collect();
        if (Due("chatter", i)) Console.WriteLine($"request {i} took {i % 90} ms");
        if (Due("rest", i)) Thread.Sleep(1);
    }
    GC.KeepAlive(table);
    GC.KeepAlive(leaked);
}

var threads = Enumerable.Range(0, Option("threads", 1)).Select(_ => new Thread(() =>
{
    try { Allocate(); } catch (OutOfMemoryException) { outOfMemory = true; }
})).ToList();
threads.ForEach(thread => thread.Start());
threads.ForEach(thread => thread.Join());
if (Option("settle") > 0) GC.Collect();
File.WriteAllText("counters.txt", $"version={Environment.Version} IsServerGC={GCSettings.IsServerGC} "
    + $"Gen0={GC.CollectionCount(0)} Gen1={GC.CollectionCount(1)} Gen2={GC.CollectionCount(2)} "
    + $"PauseMs={GC.GetTotalPauseDuration().TotalMilliseconds:F3} OutOfMemory={(outOfMemory ? 1 : 0)}\n");
Console.WriteLine("done");
return Option("exit");

sealed record Node(Node? Left, Node? Right);
