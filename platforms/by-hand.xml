<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The least that a platform needs: two nodes of two GPUs, on one leaf. docs/reference/platform.md explains it. -->
<platform version="4.1">
<zone id="cluster" routing="DijkstraCache">
  <prop id="gpu" value="h100-sxm"/>
  <host id="a0" speed="989Tf"><prop id="node" value="a"/></host>
  <host id="a1" speed="989Tf"><prop id="node" value="a"/></host>
  <host id="b0" speed="989Tf"><prop id="node" value="b"/></host>
  <host id="b1" speed="989Tf"><prop id="node" value="b"/></host>
  <router id="nvswitch-a"/>
  <router id="nvswitch-b"/>
  <router id="leaf"/>
  <link id="a0-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="a1-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="b0-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="b1-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="a0-nic" bandwidth="400Gbps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/></link>
  <link id="a1-nic" bandwidth="400Gbps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/></link>
  <link id="b0-nic" bandwidth="400Gbps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/></link>
  <link id="b1-nic" bandwidth="400Gbps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/></link>
  <route src="a0" dst="nvswitch-a"><link_ctn id="a0-nvlink" direction="UP"/></route>
  <route src="a1" dst="nvswitch-a"><link_ctn id="a1-nvlink" direction="UP"/></route>
  <route src="b0" dst="nvswitch-b"><link_ctn id="b0-nvlink" direction="UP"/></route>
  <route src="b1" dst="nvswitch-b"><link_ctn id="b1-nvlink" direction="UP"/></route>
  <route src="a0" dst="leaf"><link_ctn id="a0-nic" direction="UP"/></route>
  <route src="a1" dst="leaf"><link_ctn id="a1-nic" direction="UP"/></route>
  <route src="b0" dst="leaf"><link_ctn id="b0-nic" direction="UP"/></route>
  <route src="b1" dst="leaf"><link_ctn id="b1-nic" direction="UP"/></route>
</zone>
</platform>
