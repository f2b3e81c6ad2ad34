<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Written by trainsim. The links are the wiring: edit those. The generated_from properties only record its blueprint. -->
<platform version="4.1">
<zone id="cluster" routing="DijkstraCache">
  <prop id="gpu" value="h200-sxm"/>
  <prop id="fabric.routing" value="ecmp"/>
  <prop id="generated_from.nodes" value="4"/>
  <prop id="generated_from.fabric.topology" value="top-of-rack"/>
  <prop id="generated_from.fabric.oversubscription" value="2"/>
  <prop id="generated_from.fabric.nodes_per_leaf" value="2"/>
  <prop id="cost.node" value="300000"/>
  <host id="gpu0" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu1" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu2" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu3" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu4" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu5" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu6" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu7" speed="989Tf"><prop id="node" value="node0"/></host>
  <host id="gpu8" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu9" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu10" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu11" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu12" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu13" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu14" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu15" speed="989Tf"><prop id="node" value="node1"/></host>
  <host id="gpu16" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu17" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu18" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu19" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu20" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu21" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu22" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu23" speed="989Tf"><prop id="node" value="node2"/></host>
  <host id="gpu24" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu25" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu26" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu27" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu28" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu29" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu30" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="gpu31" speed="989Tf"><prop id="node" value="node3"/></host>
  <host id="storage" speed="1Gf"><prop id="role" value="storage"/><disk id="store" read_bw="10GBps" write_bw="10GBps"/></host>
  <router id="nvswitch0"/>
  <router id="nvswitch1"/>
  <router id="nvswitch2"/>
  <router id="nvswitch3"/>
  <router id="nic0"/>
  <router id="nic1"/>
  <router id="nic2"/>
  <router id="nic3"/>
  <router id="nic4"/>
  <router id="nic5"/>
  <router id="nic6"/>
  <router id="nic7"/>
  <router id="nic8"/>
  <router id="nic9"/>
  <router id="nic10"/>
  <router id="nic11"/>
  <router id="nic12"/>
  <router id="nic13"/>
  <router id="nic14"/>
  <router id="nic15"/>
  <router id="nic16"/>
  <router id="nic17"/>
  <router id="nic18"/>
  <router id="nic19"/>
  <router id="nic20"/>
  <router id="nic21"/>
  <router id="nic22"/>
  <router id="nic23"/>
  <router id="nic24"/>
  <router id="nic25"/>
  <router id="nic26"/>
  <router id="nic27"/>
  <router id="nic28"/>
  <router id="nic29"/>
  <router id="nic30"/>
  <router id="nic31"/>
  <router id="leaf0"/>
  <router id="leaf1"/>
  <router id="spine2"/>
  <link id="gpu0-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu0-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu1-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu1-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu2-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu2-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu3-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu3-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu4-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu4-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu5-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu5-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu6-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu6-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu7-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu7-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic0-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic1-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic2-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic3-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic4-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic5-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic6-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic7-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="gpu8-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu8-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu9-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu9-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu10-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu10-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu11-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu11-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu12-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu12-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu13-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu13-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu14-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu14-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu15-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu15-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic8-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic9-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic10-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic11-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic12-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic13-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic14-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic15-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="gpu16-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu16-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu17-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu17-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu18-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu18-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu19-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu19-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu20-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu20-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu21-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu21-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu22-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu22-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu23-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu23-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic16-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic17-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic18-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic19-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic20-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic21-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic22-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic23-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="gpu24-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu24-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu25-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu25-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu26-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu26-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu27-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu27-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu28-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu28-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu29-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu29-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu30-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu30-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu31-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu31-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic24-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic25-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic26-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic27-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic28-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic29-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic30-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic31-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="leaf0-spine2" bandwidth="3200Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="8"/></link>
  <link id="leaf1-spine2" bandwidth="3200Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="8"/></link>
  <link id="storage-network" bandwidth="10GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="storage"/></link>
  <route src="gpu0" dst="nvswitch0"><link_ctn id="gpu0-nvlink" direction="UP"/></route>
  <route src="gpu0" dst="nic0"><link_ctn id="gpu0-pcie" direction="UP"/></route>
  <route src="gpu1" dst="nvswitch0"><link_ctn id="gpu1-nvlink" direction="UP"/></route>
  <route src="gpu1" dst="nic1"><link_ctn id="gpu1-pcie" direction="UP"/></route>
  <route src="gpu2" dst="nvswitch0"><link_ctn id="gpu2-nvlink" direction="UP"/></route>
  <route src="gpu2" dst="nic2"><link_ctn id="gpu2-pcie" direction="UP"/></route>
  <route src="gpu3" dst="nvswitch0"><link_ctn id="gpu3-nvlink" direction="UP"/></route>
  <route src="gpu3" dst="nic3"><link_ctn id="gpu3-pcie" direction="UP"/></route>
  <route src="gpu4" dst="nvswitch0"><link_ctn id="gpu4-nvlink" direction="UP"/></route>
  <route src="gpu4" dst="nic4"><link_ctn id="gpu4-pcie" direction="UP"/></route>
  <route src="gpu5" dst="nvswitch0"><link_ctn id="gpu5-nvlink" direction="UP"/></route>
  <route src="gpu5" dst="nic5"><link_ctn id="gpu5-pcie" direction="UP"/></route>
  <route src="gpu6" dst="nvswitch0"><link_ctn id="gpu6-nvlink" direction="UP"/></route>
  <route src="gpu6" dst="nic6"><link_ctn id="gpu6-pcie" direction="UP"/></route>
  <route src="gpu7" dst="nvswitch0"><link_ctn id="gpu7-nvlink" direction="UP"/></route>
  <route src="gpu7" dst="nic7"><link_ctn id="gpu7-pcie" direction="UP"/></route>
  <route src="nic0" dst="leaf0"><link_ctn id="nic0-cable" direction="UP"/></route>
  <route src="nic1" dst="leaf0"><link_ctn id="nic1-cable" direction="UP"/></route>
  <route src="nic2" dst="leaf0"><link_ctn id="nic2-cable" direction="UP"/></route>
  <route src="nic3" dst="leaf0"><link_ctn id="nic3-cable" direction="UP"/></route>
  <route src="nic4" dst="leaf0"><link_ctn id="nic4-cable" direction="UP"/></route>
  <route src="nic5" dst="leaf0"><link_ctn id="nic5-cable" direction="UP"/></route>
  <route src="nic6" dst="leaf0"><link_ctn id="nic6-cable" direction="UP"/></route>
  <route src="nic7" dst="leaf0"><link_ctn id="nic7-cable" direction="UP"/></route>
  <route src="gpu8" dst="nvswitch1"><link_ctn id="gpu8-nvlink" direction="UP"/></route>
  <route src="gpu8" dst="nic8"><link_ctn id="gpu8-pcie" direction="UP"/></route>
  <route src="gpu9" dst="nvswitch1"><link_ctn id="gpu9-nvlink" direction="UP"/></route>
  <route src="gpu9" dst="nic9"><link_ctn id="gpu9-pcie" direction="UP"/></route>
  <route src="gpu10" dst="nvswitch1"><link_ctn id="gpu10-nvlink" direction="UP"/></route>
  <route src="gpu10" dst="nic10"><link_ctn id="gpu10-pcie" direction="UP"/></route>
  <route src="gpu11" dst="nvswitch1"><link_ctn id="gpu11-nvlink" direction="UP"/></route>
  <route src="gpu11" dst="nic11"><link_ctn id="gpu11-pcie" direction="UP"/></route>
  <route src="gpu12" dst="nvswitch1"><link_ctn id="gpu12-nvlink" direction="UP"/></route>
  <route src="gpu12" dst="nic12"><link_ctn id="gpu12-pcie" direction="UP"/></route>
  <route src="gpu13" dst="nvswitch1"><link_ctn id="gpu13-nvlink" direction="UP"/></route>
  <route src="gpu13" dst="nic13"><link_ctn id="gpu13-pcie" direction="UP"/></route>
  <route src="gpu14" dst="nvswitch1"><link_ctn id="gpu14-nvlink" direction="UP"/></route>
  <route src="gpu14" dst="nic14"><link_ctn id="gpu14-pcie" direction="UP"/></route>
  <route src="gpu15" dst="nvswitch1"><link_ctn id="gpu15-nvlink" direction="UP"/></route>
  <route src="gpu15" dst="nic15"><link_ctn id="gpu15-pcie" direction="UP"/></route>
  <route src="nic8" dst="leaf0"><link_ctn id="nic8-cable" direction="UP"/></route>
  <route src="nic9" dst="leaf0"><link_ctn id="nic9-cable" direction="UP"/></route>
  <route src="nic10" dst="leaf0"><link_ctn id="nic10-cable" direction="UP"/></route>
  <route src="nic11" dst="leaf0"><link_ctn id="nic11-cable" direction="UP"/></route>
  <route src="nic12" dst="leaf0"><link_ctn id="nic12-cable" direction="UP"/></route>
  <route src="nic13" dst="leaf0"><link_ctn id="nic13-cable" direction="UP"/></route>
  <route src="nic14" dst="leaf0"><link_ctn id="nic14-cable" direction="UP"/></route>
  <route src="nic15" dst="leaf0"><link_ctn id="nic15-cable" direction="UP"/></route>
  <route src="gpu16" dst="nvswitch2"><link_ctn id="gpu16-nvlink" direction="UP"/></route>
  <route src="gpu16" dst="nic16"><link_ctn id="gpu16-pcie" direction="UP"/></route>
  <route src="gpu17" dst="nvswitch2"><link_ctn id="gpu17-nvlink" direction="UP"/></route>
  <route src="gpu17" dst="nic17"><link_ctn id="gpu17-pcie" direction="UP"/></route>
  <route src="gpu18" dst="nvswitch2"><link_ctn id="gpu18-nvlink" direction="UP"/></route>
  <route src="gpu18" dst="nic18"><link_ctn id="gpu18-pcie" direction="UP"/></route>
  <route src="gpu19" dst="nvswitch2"><link_ctn id="gpu19-nvlink" direction="UP"/></route>
  <route src="gpu19" dst="nic19"><link_ctn id="gpu19-pcie" direction="UP"/></route>
  <route src="gpu20" dst="nvswitch2"><link_ctn id="gpu20-nvlink" direction="UP"/></route>
  <route src="gpu20" dst="nic20"><link_ctn id="gpu20-pcie" direction="UP"/></route>
  <route src="gpu21" dst="nvswitch2"><link_ctn id="gpu21-nvlink" direction="UP"/></route>
  <route src="gpu21" dst="nic21"><link_ctn id="gpu21-pcie" direction="UP"/></route>
  <route src="gpu22" dst="nvswitch2"><link_ctn id="gpu22-nvlink" direction="UP"/></route>
  <route src="gpu22" dst="nic22"><link_ctn id="gpu22-pcie" direction="UP"/></route>
  <route src="gpu23" dst="nvswitch2"><link_ctn id="gpu23-nvlink" direction="UP"/></route>
  <route src="gpu23" dst="nic23"><link_ctn id="gpu23-pcie" direction="UP"/></route>
  <route src="nic16" dst="leaf1"><link_ctn id="nic16-cable" direction="UP"/></route>
  <route src="nic17" dst="leaf1"><link_ctn id="nic17-cable" direction="UP"/></route>
  <route src="nic18" dst="leaf1"><link_ctn id="nic18-cable" direction="UP"/></route>
  <route src="nic19" dst="leaf1"><link_ctn id="nic19-cable" direction="UP"/></route>
  <route src="nic20" dst="leaf1"><link_ctn id="nic20-cable" direction="UP"/></route>
  <route src="nic21" dst="leaf1"><link_ctn id="nic21-cable" direction="UP"/></route>
  <route src="nic22" dst="leaf1"><link_ctn id="nic22-cable" direction="UP"/></route>
  <route src="nic23" dst="leaf1"><link_ctn id="nic23-cable" direction="UP"/></route>
  <route src="gpu24" dst="nvswitch3"><link_ctn id="gpu24-nvlink" direction="UP"/></route>
  <route src="gpu24" dst="nic24"><link_ctn id="gpu24-pcie" direction="UP"/></route>
  <route src="gpu25" dst="nvswitch3"><link_ctn id="gpu25-nvlink" direction="UP"/></route>
  <route src="gpu25" dst="nic25"><link_ctn id="gpu25-pcie" direction="UP"/></route>
  <route src="gpu26" dst="nvswitch3"><link_ctn id="gpu26-nvlink" direction="UP"/></route>
  <route src="gpu26" dst="nic26"><link_ctn id="gpu26-pcie" direction="UP"/></route>
  <route src="gpu27" dst="nvswitch3"><link_ctn id="gpu27-nvlink" direction="UP"/></route>
  <route src="gpu27" dst="nic27"><link_ctn id="gpu27-pcie" direction="UP"/></route>
  <route src="gpu28" dst="nvswitch3"><link_ctn id="gpu28-nvlink" direction="UP"/></route>
  <route src="gpu28" dst="nic28"><link_ctn id="gpu28-pcie" direction="UP"/></route>
  <route src="gpu29" dst="nvswitch3"><link_ctn id="gpu29-nvlink" direction="UP"/></route>
  <route src="gpu29" dst="nic29"><link_ctn id="gpu29-pcie" direction="UP"/></route>
  <route src="gpu30" dst="nvswitch3"><link_ctn id="gpu30-nvlink" direction="UP"/></route>
  <route src="gpu30" dst="nic30"><link_ctn id="gpu30-pcie" direction="UP"/></route>
  <route src="gpu31" dst="nvswitch3"><link_ctn id="gpu31-nvlink" direction="UP"/></route>
  <route src="gpu31" dst="nic31"><link_ctn id="gpu31-pcie" direction="UP"/></route>
  <route src="nic24" dst="leaf1"><link_ctn id="nic24-cable" direction="UP"/></route>
  <route src="nic25" dst="leaf1"><link_ctn id="nic25-cable" direction="UP"/></route>
  <route src="nic26" dst="leaf1"><link_ctn id="nic26-cable" direction="UP"/></route>
  <route src="nic27" dst="leaf1"><link_ctn id="nic27-cable" direction="UP"/></route>
  <route src="nic28" dst="leaf1"><link_ctn id="nic28-cable" direction="UP"/></route>
  <route src="nic29" dst="leaf1"><link_ctn id="nic29-cable" direction="UP"/></route>
  <route src="nic30" dst="leaf1"><link_ctn id="nic30-cable" direction="UP"/></route>
  <route src="nic31" dst="leaf1"><link_ctn id="nic31-cable" direction="UP"/></route>
  <route src="leaf0" dst="spine2"><link_ctn id="leaf0-spine2" direction="UP"/></route>
  <route src="leaf1" dst="spine2"><link_ctn id="leaf1-spine2" direction="UP"/></route>
  <route src="storage" dst="spine2"><link_ctn id="storage-network" direction="UP"/></route>
</zone>
</platform>
