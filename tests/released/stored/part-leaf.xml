<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Written by trainsim. The links are the wiring: edit those. The generated_from properties only record its blueprint. -->
<platform version="4.1">
<zone id="cluster" routing="DijkstraCache">
  <prop id="gpu" value="h100-sxm"/>
  <prop id="generated_from.nodes" value="3"/>
  <prop id="generated_from.gpus_per_node" value="2"/>
  <prop id="generated_from.fabric.topology" value="top-of-rack"/>
  <prop id="generated_from.fabric.nodes_per_leaf" value="2"/>
  <host id="gpu0" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu1" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu2" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu3" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu4" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu5" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="storage" speed="1Gf"><prop id="role" value="storage"/><disk id="store" read_bw="10GBps" write_bw="10GBps"/></host>
  <router id="nvswitch0"/>
  <router id="nvswitch1"/>
  <router id="nvswitch2"/>
  <router id="nic0"/>
  <router id="nic1"/>
  <router id="nic2"/>
  <router id="nic3"/>
  <router id="nic4"/>
  <router id="nic5"/>
  <router id="leaf0"/>
  <router id="leaf1"/>
  <router id="spine2"/>
  <link id="gpu0-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu0-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu1-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu1-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic0-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic1-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="gpu2-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu2-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu3-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu3-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic2-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic3-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="gpu4-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu4-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu5-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu5-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic4-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic5-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="leaf0-spine2" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf1-spine2" bandwidth="800Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="2"/></link>
  <link id="storage-network" bandwidth="10GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="storage"/></link>
  <route src="gpu0" dst="nvswitch0"><link_ctn id="gpu0-nvlink" direction="UP"/></route>
  <route src="gpu0" dst="nic0"><link_ctn id="gpu0-pcie" direction="UP"/></route>
  <route src="gpu1" dst="nvswitch0"><link_ctn id="gpu1-nvlink" direction="UP"/></route>
  <route src="gpu1" dst="nic1"><link_ctn id="gpu1-pcie" direction="UP"/></route>
  <route src="nic0" dst="leaf0"><link_ctn id="nic0-cable" direction="UP"/></route>
  <route src="nic1" dst="leaf0"><link_ctn id="nic1-cable" direction="UP"/></route>
  <route src="gpu2" dst="nvswitch1"><link_ctn id="gpu2-nvlink" direction="UP"/></route>
  <route src="gpu2" dst="nic2"><link_ctn id="gpu2-pcie" direction="UP"/></route>
  <route src="gpu3" dst="nvswitch1"><link_ctn id="gpu3-nvlink" direction="UP"/></route>
  <route src="gpu3" dst="nic3"><link_ctn id="gpu3-pcie" direction="UP"/></route>
  <route src="nic2" dst="leaf0"><link_ctn id="nic2-cable" direction="UP"/></route>
  <route src="nic3" dst="leaf0"><link_ctn id="nic3-cable" direction="UP"/></route>
  <route src="gpu4" dst="nvswitch2"><link_ctn id="gpu4-nvlink" direction="UP"/></route>
  <route src="gpu4" dst="nic4"><link_ctn id="gpu4-pcie" direction="UP"/></route>
  <route src="gpu5" dst="nvswitch2"><link_ctn id="gpu5-nvlink" direction="UP"/></route>
  <route src="gpu5" dst="nic5"><link_ctn id="gpu5-pcie" direction="UP"/></route>
  <route src="nic4" dst="leaf1"><link_ctn id="nic4-cable" direction="UP"/></route>
  <route src="nic5" dst="leaf1"><link_ctn id="nic5-cable" direction="UP"/></route>
  <route src="leaf0" dst="spine2"><link_ctn id="leaf0-spine2" direction="UP"/></route>
  <route src="leaf1" dst="spine2"><link_ctn id="leaf1-spine2" direction="UP"/></route>
  <route src="storage" dst="spine2"><link_ctn id="storage-network" direction="UP"/></route>
</zone>
</platform>
