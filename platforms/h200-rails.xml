<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Written by trainsim. The links are the wiring: edit those. The generated_from properties only record its blueprint. -->
<platform version="4.1">
<zone id="cluster" routing="DijkstraCache">
  <prop id="gpu" value="h200-sxm"/>
  <prop id="generated_from.nodes" value="8"/>
  <prop id="generated_from.fabric.topology" value="rail-optimized"/>
  <prop id="generated_from.fabric.nodes_per_leaf" value="4"/>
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
  <host id="gpu32" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu33" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu34" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu35" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu36" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu37" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu38" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu39" speed="989Tf"><prop id="node" value="node4"/></host>
  <host id="gpu40" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu41" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu42" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu43" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu44" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu45" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu46" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu47" speed="989Tf"><prop id="node" value="node5"/></host>
  <host id="gpu48" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu49" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu50" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu51" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu52" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu53" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu54" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu55" speed="989Tf"><prop id="node" value="node6"/></host>
  <host id="gpu56" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu57" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu58" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu59" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu60" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu61" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu62" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="gpu63" speed="989Tf"><prop id="node" value="node7"/></host>
  <host id="storage" speed="1Gf"><prop id="role" value="storage"/><disk id="store" read_bw="10GBps" write_bw="10GBps"/></host>
  <router id="nvswitch0"/>
  <router id="nvswitch1"/>
  <router id="nvswitch2"/>
  <router id="nvswitch3"/>
  <router id="nvswitch4"/>
  <router id="nvswitch5"/>
  <router id="nvswitch6"/>
  <router id="nvswitch7"/>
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
  <router id="nic32"/>
  <router id="nic33"/>
  <router id="nic34"/>
  <router id="nic35"/>
  <router id="nic36"/>
  <router id="nic37"/>
  <router id="nic38"/>
  <router id="nic39"/>
  <router id="nic40"/>
  <router id="nic41"/>
  <router id="nic42"/>
  <router id="nic43"/>
  <router id="nic44"/>
  <router id="nic45"/>
  <router id="nic46"/>
  <router id="nic47"/>
  <router id="nic48"/>
  <router id="nic49"/>
  <router id="nic50"/>
  <router id="nic51"/>
  <router id="nic52"/>
  <router id="nic53"/>
  <router id="nic54"/>
  <router id="nic55"/>
  <router id="nic56"/>
  <router id="nic57"/>
  <router id="nic58"/>
  <router id="nic59"/>
  <router id="nic60"/>
  <router id="nic61"/>
  <router id="nic62"/>
  <router id="nic63"/>
  <router id="leaf0"/>
  <router id="leaf1"/>
  <router id="leaf2"/>
  <router id="leaf3"/>
  <router id="leaf4"/>
  <router id="leaf5"/>
  <router id="leaf6"/>
  <router id="leaf7"/>
  <router id="leaf8"/>
  <router id="leaf9"/>
  <router id="leaf10"/>
  <router id="leaf11"/>
  <router id="leaf12"/>
  <router id="leaf13"/>
  <router id="leaf14"/>
  <router id="leaf15"/>
  <router id="spine16"/>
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
  <link id="nic1-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic2-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic3-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic4-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic5-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic6-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic7-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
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
  <link id="nic9-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic10-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic11-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic12-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic13-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic14-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic15-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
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
  <link id="nic17-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic18-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic19-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic20-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic21-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic22-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic23-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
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
  <link id="nic25-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic26-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic27-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic28-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic29-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic30-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic31-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="gpu32-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu32-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu33-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu33-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu34-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu34-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu35-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu35-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu36-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu36-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu37-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu37-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu38-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu38-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu39-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu39-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic32-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic33-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic34-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic35-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic36-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic37-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic38-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic39-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="gpu40-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu40-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu41-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu41-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu42-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu42-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu43-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu43-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu44-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu44-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu45-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu45-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu46-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu46-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu47-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu47-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic40-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic41-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic42-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic43-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic44-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic45-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic46-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic47-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="gpu48-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu48-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu49-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu49-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu50-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu50-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu51-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu51-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu52-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu52-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu53-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu53-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu54-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu54-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu55-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu55-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic48-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic49-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic50-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic51-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic52-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic53-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic54-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic55-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="gpu56-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu56-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu57-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu57-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu58-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu58-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu59-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu59-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu60-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu60-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu61-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu61-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu62-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu62-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="gpu63-nvlink" bandwidth="450GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nvlink"/></link>
  <link id="gpu63-pcie" bandwidth="64GBps" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="pcie"/></link>
  <link id="nic56-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="0"/></link>
  <link id="nic57-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="1"/></link>
  <link id="nic58-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="2"/></link>
  <link id="nic59-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="3"/></link>
  <link id="nic60-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="4"/></link>
  <link id="nic61-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="5"/></link>
  <link id="nic62-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="6"/></link>
  <link id="nic63-cable" bandwidth="400Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="nic"/><prop id="rail" value="7"/></link>
  <link id="leaf0-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf1-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf2-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf3-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf4-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf5-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf6-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf7-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf8-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf9-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf10-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf11-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf12-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf13-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf14-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
  <link id="leaf15-spine16" bandwidth="1600Gbps" latency="0.25us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="spine"/><prop id="cables" value="4"/></link>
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
  <route src="nic1" dst="leaf1"><link_ctn id="nic1-cable" direction="UP"/></route>
  <route src="nic2" dst="leaf2"><link_ctn id="nic2-cable" direction="UP"/></route>
  <route src="nic3" dst="leaf3"><link_ctn id="nic3-cable" direction="UP"/></route>
  <route src="nic4" dst="leaf4"><link_ctn id="nic4-cable" direction="UP"/></route>
  <route src="nic5" dst="leaf5"><link_ctn id="nic5-cable" direction="UP"/></route>
  <route src="nic6" dst="leaf6"><link_ctn id="nic6-cable" direction="UP"/></route>
  <route src="nic7" dst="leaf7"><link_ctn id="nic7-cable" direction="UP"/></route>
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
  <route src="nic9" dst="leaf1"><link_ctn id="nic9-cable" direction="UP"/></route>
  <route src="nic10" dst="leaf2"><link_ctn id="nic10-cable" direction="UP"/></route>
  <route src="nic11" dst="leaf3"><link_ctn id="nic11-cable" direction="UP"/></route>
  <route src="nic12" dst="leaf4"><link_ctn id="nic12-cable" direction="UP"/></route>
  <route src="nic13" dst="leaf5"><link_ctn id="nic13-cable" direction="UP"/></route>
  <route src="nic14" dst="leaf6"><link_ctn id="nic14-cable" direction="UP"/></route>
  <route src="nic15" dst="leaf7"><link_ctn id="nic15-cable" direction="UP"/></route>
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
  <route src="nic16" dst="leaf0"><link_ctn id="nic16-cable" direction="UP"/></route>
  <route src="nic17" dst="leaf1"><link_ctn id="nic17-cable" direction="UP"/></route>
  <route src="nic18" dst="leaf2"><link_ctn id="nic18-cable" direction="UP"/></route>
  <route src="nic19" dst="leaf3"><link_ctn id="nic19-cable" direction="UP"/></route>
  <route src="nic20" dst="leaf4"><link_ctn id="nic20-cable" direction="UP"/></route>
  <route src="nic21" dst="leaf5"><link_ctn id="nic21-cable" direction="UP"/></route>
  <route src="nic22" dst="leaf6"><link_ctn id="nic22-cable" direction="UP"/></route>
  <route src="nic23" dst="leaf7"><link_ctn id="nic23-cable" direction="UP"/></route>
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
  <route src="nic24" dst="leaf0"><link_ctn id="nic24-cable" direction="UP"/></route>
  <route src="nic25" dst="leaf1"><link_ctn id="nic25-cable" direction="UP"/></route>
  <route src="nic26" dst="leaf2"><link_ctn id="nic26-cable" direction="UP"/></route>
  <route src="nic27" dst="leaf3"><link_ctn id="nic27-cable" direction="UP"/></route>
  <route src="nic28" dst="leaf4"><link_ctn id="nic28-cable" direction="UP"/></route>
  <route src="nic29" dst="leaf5"><link_ctn id="nic29-cable" direction="UP"/></route>
  <route src="nic30" dst="leaf6"><link_ctn id="nic30-cable" direction="UP"/></route>
  <route src="nic31" dst="leaf7"><link_ctn id="nic31-cable" direction="UP"/></route>
  <route src="gpu32" dst="nvswitch4"><link_ctn id="gpu32-nvlink" direction="UP"/></route>
  <route src="gpu32" dst="nic32"><link_ctn id="gpu32-pcie" direction="UP"/></route>
  <route src="gpu33" dst="nvswitch4"><link_ctn id="gpu33-nvlink" direction="UP"/></route>
  <route src="gpu33" dst="nic33"><link_ctn id="gpu33-pcie" direction="UP"/></route>
  <route src="gpu34" dst="nvswitch4"><link_ctn id="gpu34-nvlink" direction="UP"/></route>
  <route src="gpu34" dst="nic34"><link_ctn id="gpu34-pcie" direction="UP"/></route>
  <route src="gpu35" dst="nvswitch4"><link_ctn id="gpu35-nvlink" direction="UP"/></route>
  <route src="gpu35" dst="nic35"><link_ctn id="gpu35-pcie" direction="UP"/></route>
  <route src="gpu36" dst="nvswitch4"><link_ctn id="gpu36-nvlink" direction="UP"/></route>
  <route src="gpu36" dst="nic36"><link_ctn id="gpu36-pcie" direction="UP"/></route>
  <route src="gpu37" dst="nvswitch4"><link_ctn id="gpu37-nvlink" direction="UP"/></route>
  <route src="gpu37" dst="nic37"><link_ctn id="gpu37-pcie" direction="UP"/></route>
  <route src="gpu38" dst="nvswitch4"><link_ctn id="gpu38-nvlink" direction="UP"/></route>
  <route src="gpu38" dst="nic38"><link_ctn id="gpu38-pcie" direction="UP"/></route>
  <route src="gpu39" dst="nvswitch4"><link_ctn id="gpu39-nvlink" direction="UP"/></route>
  <route src="gpu39" dst="nic39"><link_ctn id="gpu39-pcie" direction="UP"/></route>
  <route src="nic32" dst="leaf8"><link_ctn id="nic32-cable" direction="UP"/></route>
  <route src="nic33" dst="leaf9"><link_ctn id="nic33-cable" direction="UP"/></route>
  <route src="nic34" dst="leaf10"><link_ctn id="nic34-cable" direction="UP"/></route>
  <route src="nic35" dst="leaf11"><link_ctn id="nic35-cable" direction="UP"/></route>
  <route src="nic36" dst="leaf12"><link_ctn id="nic36-cable" direction="UP"/></route>
  <route src="nic37" dst="leaf13"><link_ctn id="nic37-cable" direction="UP"/></route>
  <route src="nic38" dst="leaf14"><link_ctn id="nic38-cable" direction="UP"/></route>
  <route src="nic39" dst="leaf15"><link_ctn id="nic39-cable" direction="UP"/></route>
  <route src="gpu40" dst="nvswitch5"><link_ctn id="gpu40-nvlink" direction="UP"/></route>
  <route src="gpu40" dst="nic40"><link_ctn id="gpu40-pcie" direction="UP"/></route>
  <route src="gpu41" dst="nvswitch5"><link_ctn id="gpu41-nvlink" direction="UP"/></route>
  <route src="gpu41" dst="nic41"><link_ctn id="gpu41-pcie" direction="UP"/></route>
  <route src="gpu42" dst="nvswitch5"><link_ctn id="gpu42-nvlink" direction="UP"/></route>
  <route src="gpu42" dst="nic42"><link_ctn id="gpu42-pcie" direction="UP"/></route>
  <route src="gpu43" dst="nvswitch5"><link_ctn id="gpu43-nvlink" direction="UP"/></route>
  <route src="gpu43" dst="nic43"><link_ctn id="gpu43-pcie" direction="UP"/></route>
  <route src="gpu44" dst="nvswitch5"><link_ctn id="gpu44-nvlink" direction="UP"/></route>
  <route src="gpu44" dst="nic44"><link_ctn id="gpu44-pcie" direction="UP"/></route>
  <route src="gpu45" dst="nvswitch5"><link_ctn id="gpu45-nvlink" direction="UP"/></route>
  <route src="gpu45" dst="nic45"><link_ctn id="gpu45-pcie" direction="UP"/></route>
  <route src="gpu46" dst="nvswitch5"><link_ctn id="gpu46-nvlink" direction="UP"/></route>
  <route src="gpu46" dst="nic46"><link_ctn id="gpu46-pcie" direction="UP"/></route>
  <route src="gpu47" dst="nvswitch5"><link_ctn id="gpu47-nvlink" direction="UP"/></route>
  <route src="gpu47" dst="nic47"><link_ctn id="gpu47-pcie" direction="UP"/></route>
  <route src="nic40" dst="leaf8"><link_ctn id="nic40-cable" direction="UP"/></route>
  <route src="nic41" dst="leaf9"><link_ctn id="nic41-cable" direction="UP"/></route>
  <route src="nic42" dst="leaf10"><link_ctn id="nic42-cable" direction="UP"/></route>
  <route src="nic43" dst="leaf11"><link_ctn id="nic43-cable" direction="UP"/></route>
  <route src="nic44" dst="leaf12"><link_ctn id="nic44-cable" direction="UP"/></route>
  <route src="nic45" dst="leaf13"><link_ctn id="nic45-cable" direction="UP"/></route>
  <route src="nic46" dst="leaf14"><link_ctn id="nic46-cable" direction="UP"/></route>
  <route src="nic47" dst="leaf15"><link_ctn id="nic47-cable" direction="UP"/></route>
  <route src="gpu48" dst="nvswitch6"><link_ctn id="gpu48-nvlink" direction="UP"/></route>
  <route src="gpu48" dst="nic48"><link_ctn id="gpu48-pcie" direction="UP"/></route>
  <route src="gpu49" dst="nvswitch6"><link_ctn id="gpu49-nvlink" direction="UP"/></route>
  <route src="gpu49" dst="nic49"><link_ctn id="gpu49-pcie" direction="UP"/></route>
  <route src="gpu50" dst="nvswitch6"><link_ctn id="gpu50-nvlink" direction="UP"/></route>
  <route src="gpu50" dst="nic50"><link_ctn id="gpu50-pcie" direction="UP"/></route>
  <route src="gpu51" dst="nvswitch6"><link_ctn id="gpu51-nvlink" direction="UP"/></route>
  <route src="gpu51" dst="nic51"><link_ctn id="gpu51-pcie" direction="UP"/></route>
  <route src="gpu52" dst="nvswitch6"><link_ctn id="gpu52-nvlink" direction="UP"/></route>
  <route src="gpu52" dst="nic52"><link_ctn id="gpu52-pcie" direction="UP"/></route>
  <route src="gpu53" dst="nvswitch6"><link_ctn id="gpu53-nvlink" direction="UP"/></route>
  <route src="gpu53" dst="nic53"><link_ctn id="gpu53-pcie" direction="UP"/></route>
  <route src="gpu54" dst="nvswitch6"><link_ctn id="gpu54-nvlink" direction="UP"/></route>
  <route src="gpu54" dst="nic54"><link_ctn id="gpu54-pcie" direction="UP"/></route>
  <route src="gpu55" dst="nvswitch6"><link_ctn id="gpu55-nvlink" direction="UP"/></route>
  <route src="gpu55" dst="nic55"><link_ctn id="gpu55-pcie" direction="UP"/></route>
  <route src="nic48" dst="leaf8"><link_ctn id="nic48-cable" direction="UP"/></route>
  <route src="nic49" dst="leaf9"><link_ctn id="nic49-cable" direction="UP"/></route>
  <route src="nic50" dst="leaf10"><link_ctn id="nic50-cable" direction="UP"/></route>
  <route src="nic51" dst="leaf11"><link_ctn id="nic51-cable" direction="UP"/></route>
  <route src="nic52" dst="leaf12"><link_ctn id="nic52-cable" direction="UP"/></route>
  <route src="nic53" dst="leaf13"><link_ctn id="nic53-cable" direction="UP"/></route>
  <route src="nic54" dst="leaf14"><link_ctn id="nic54-cable" direction="UP"/></route>
  <route src="nic55" dst="leaf15"><link_ctn id="nic55-cable" direction="UP"/></route>
  <route src="gpu56" dst="nvswitch7"><link_ctn id="gpu56-nvlink" direction="UP"/></route>
  <route src="gpu56" dst="nic56"><link_ctn id="gpu56-pcie" direction="UP"/></route>
  <route src="gpu57" dst="nvswitch7"><link_ctn id="gpu57-nvlink" direction="UP"/></route>
  <route src="gpu57" dst="nic57"><link_ctn id="gpu57-pcie" direction="UP"/></route>
  <route src="gpu58" dst="nvswitch7"><link_ctn id="gpu58-nvlink" direction="UP"/></route>
  <route src="gpu58" dst="nic58"><link_ctn id="gpu58-pcie" direction="UP"/></route>
  <route src="gpu59" dst="nvswitch7"><link_ctn id="gpu59-nvlink" direction="UP"/></route>
  <route src="gpu59" dst="nic59"><link_ctn id="gpu59-pcie" direction="UP"/></route>
  <route src="gpu60" dst="nvswitch7"><link_ctn id="gpu60-nvlink" direction="UP"/></route>
  <route src="gpu60" dst="nic60"><link_ctn id="gpu60-pcie" direction="UP"/></route>
  <route src="gpu61" dst="nvswitch7"><link_ctn id="gpu61-nvlink" direction="UP"/></route>
  <route src="gpu61" dst="nic61"><link_ctn id="gpu61-pcie" direction="UP"/></route>
  <route src="gpu62" dst="nvswitch7"><link_ctn id="gpu62-nvlink" direction="UP"/></route>
  <route src="gpu62" dst="nic62"><link_ctn id="gpu62-pcie" direction="UP"/></route>
  <route src="gpu63" dst="nvswitch7"><link_ctn id="gpu63-nvlink" direction="UP"/></route>
  <route src="gpu63" dst="nic63"><link_ctn id="gpu63-pcie" direction="UP"/></route>
  <route src="nic56" dst="leaf8"><link_ctn id="nic56-cable" direction="UP"/></route>
  <route src="nic57" dst="leaf9"><link_ctn id="nic57-cable" direction="UP"/></route>
  <route src="nic58" dst="leaf10"><link_ctn id="nic58-cable" direction="UP"/></route>
  <route src="nic59" dst="leaf11"><link_ctn id="nic59-cable" direction="UP"/></route>
  <route src="nic60" dst="leaf12"><link_ctn id="nic60-cable" direction="UP"/></route>
  <route src="nic61" dst="leaf13"><link_ctn id="nic61-cable" direction="UP"/></route>
  <route src="nic62" dst="leaf14"><link_ctn id="nic62-cable" direction="UP"/></route>
  <route src="nic63" dst="leaf15"><link_ctn id="nic63-cable" direction="UP"/></route>
  <route src="leaf0" dst="spine16"><link_ctn id="leaf0-spine16" direction="UP"/></route>
  <route src="leaf1" dst="spine16"><link_ctn id="leaf1-spine16" direction="UP"/></route>
  <route src="leaf2" dst="spine16"><link_ctn id="leaf2-spine16" direction="UP"/></route>
  <route src="leaf3" dst="spine16"><link_ctn id="leaf3-spine16" direction="UP"/></route>
  <route src="leaf4" dst="spine16"><link_ctn id="leaf4-spine16" direction="UP"/></route>
  <route src="leaf5" dst="spine16"><link_ctn id="leaf5-spine16" direction="UP"/></route>
  <route src="leaf6" dst="spine16"><link_ctn id="leaf6-spine16" direction="UP"/></route>
  <route src="leaf7" dst="spine16"><link_ctn id="leaf7-spine16" direction="UP"/></route>
  <route src="leaf8" dst="spine16"><link_ctn id="leaf8-spine16" direction="UP"/></route>
  <route src="leaf9" dst="spine16"><link_ctn id="leaf9-spine16" direction="UP"/></route>
  <route src="leaf10" dst="spine16"><link_ctn id="leaf10-spine16" direction="UP"/></route>
  <route src="leaf11" dst="spine16"><link_ctn id="leaf11-spine16" direction="UP"/></route>
  <route src="leaf12" dst="spine16"><link_ctn id="leaf12-spine16" direction="UP"/></route>
  <route src="leaf13" dst="spine16"><link_ctn id="leaf13-spine16" direction="UP"/></route>
  <route src="leaf14" dst="spine16"><link_ctn id="leaf14-spine16" direction="UP"/></route>
  <route src="leaf15" dst="spine16"><link_ctn id="leaf15-spine16" direction="UP"/></route>
  <route src="storage" dst="spine16"><link_ctn id="storage-network" direction="UP"/></route>
</zone>
</platform>
